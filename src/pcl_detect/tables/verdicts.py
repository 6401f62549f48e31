"""People's verdicts on paragraphs: a table of `text,label`, where 1 is PCL and 0 is fine.

One such file silences a finding, records a dismissal on the review page, and trains a detector.
Every `text` here is a paragraph as written, with its addresses and code.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock

from filelock import SoftFileLock, Timeout

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import ChangedMeanwhileError, whole
from pcl_detect.tables.editing import delimited_line, editor_for, guarded
from pcl_detect.tables.verdict_keys import on_one_line, verdict_key
from pcl_detect.tables.verdict_rows import COLUMNS, FINE, PATRONIZING, Labels, VerdictRows

__all__ = ["FINE", "PATRONIZING", "VerdictFile", "Verdicts", "read_verdicts", "verdict_key"]

_LOCK_SECONDS = 30
# How often a change is made anew because somebody saved the file by hand meanwhile.
_ATTEMPTS = 5


class Verdicts:
    """One verdict for each paragraph. Of two for the same one, the later stands."""

    def __init__(self, verdicts: Iterable[tuple[str, int]] = ()) -> None:
        self.by_key = {
            key: (on_one_line(text), label)
            for text, label in verdicts
            if (key := verdict_key(text))
        }

    def __len__(self) -> int:
        return len(self.by_key)

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return iter(self.by_key.values())

    def label(self, text: str) -> int | None:
        found = self.by_key.get(verdict_key(text)) if self.by_key else None
        return found[1] if found else None

    def as_csv(self) -> str:
        return "".join(delimited_line(map(guarded, row)) for row in [COLUMNS, *self])


def read_verdicts(path: Path) -> Verdicts:
    """A file that does not exist yet holds none, and a row with an empty label is not one."""
    return _standing_in(VerdictRows(path))


def _standing_in(rows: VerdictRows) -> Verdicts:
    verdicts = Verdicts()
    verdicts.by_key = dict(rows.standing)
    return verdicts


class VerdictFile:
    """A file that other programs and people write too. It is read again only if they have.

    A withdrawn row is removed, unless it has other cells, such as a note: then only its label is
    emptied. A missing file is started by the first change.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._editor = path, editor_for(path)
        self._rows, self._in_use = VerdictRows(path), Lock()

    def verdicts(self) -> Verdicts:
        with self._in_use:
            return _standing_in(self._present())

    def give(self, text: str, label: int | None, *, seen: int | None = None) -> int | None:
        """Returns the label that stands afterwards. A `label` of None withdraws the verdict.

        A verdict on file is replaced only if its label is the one that the giver has `seen`.
        """
        key = verdict_key(text)
        with self._in_use:
            self._change(lambda rows: {text: label} if rows.label(key) in (None, seen) else {})
            return self._rows.label(key)

    def record(self, labels: Labels, *, overrule: bool = True) -> None:
        """Without `overrule`, a text that has a verdict keeps it."""

        def wanted(rows: VerdictRows) -> Labels:
            return {
                text: label
                for text, label in labels.items()
                if overrule or rows.label(verdict_key(text)) is None
            }

        with self._in_use:
            self._change(wanted)

    def _present(self) -> VerdictRows:
        if not self._rows.is_current():
            self._rows = VerdictRows(self.path, earlier=self._rows)
        return self._rows

    def _change(self, wanted: Callable[[VerdictRows], Labels]) -> None:
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # Unlike other locks, this kind leaves no file behind in the user's repository.
        lock = SoftFileLock(target.with_name(f".{target.name}.lock"), timeout=_LOCK_SECONDS)
        try:
            with lock:
                for _ in range(_ATTEMPTS - 1):
                    with suppress(ChangedMeanwhileError):
                        return self._write(target, wanted)
                return self._write(target, wanted)
        except Timeout as error:
            raise PclError(
                f"Another program is writing {self.path}. If none is, delete {lock.lock_file}."
            ) from error

    def _write(self, target: Path, wanted: Callable[[VerdictRows], Labels]) -> None:
        with whole(target) as draft:
            # Read inside the block, which then notices any later change.
            rows = self._present()
            edit = rows.edit(wanted(rows))
            if not self.path.exists() or edit.changed or edit.removed or edit.added:
                self._rows = rows.after(edit, draft, self._editor(self.path, draft, edit))

"""People's verdicts on paragraphs: a table of `text,label`, where 1 is PCL and 0 is fine.

One such file silences a finding, records a dismissal on the review page, and trains a detector.
Every `text` here is a paragraph as written, with its addresses and code.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from filelock import SoftFileLock, Timeout

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import whole
from pcl_detect.core.text import normalise
from pcl_detect.tables.editing import Edit, delimited_line, editor_for, guarded
from pcl_detect.tables.flags import read_flag
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import Row, cell_text, is_blank
from pcl_detect.tables.write import without_apostrophe

FINE, PATRONIZING = 0, 1
_COLUMNS = ("text", "label")
_LOCK_SECONDS = 30


def verdict_key(text: str) -> str:
    """The same for one paragraph, whatever its line breaks, letter case and style of quotes."""
    # A line may also be broken after a hyphen.
    return normalise(without_apostrophe(_on_one_line(text))).casefold().replace("- ", "-")


def _on_one_line(text: str) -> str:
    """Also without what a CSV file or a workbook cannot hold."""
    text = re.sub(r"[\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
    return re.sub(r"[\s\x00-\x1f]+", " ", text).strip()


class Verdicts:
    """One verdict for each paragraph. Of two for the same one, the later stands."""

    def __init__(self, verdicts: Iterable[tuple[str, int]] = ()) -> None:
        self._by_key = {
            key: (_on_one_line(text), label)
            for text, label in verdicts
            if (key := verdict_key(text))
        }

    def __len__(self) -> int:
        return len(self._by_key)

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return iter(self._by_key.values())

    def label(self, text: str) -> int | None:
        found = self._by_key.get(verdict_key(text)) if self._by_key else None
        return found[1] if found else None

    def as_csv(self) -> str:
        return "".join(delimited_line(map(guarded, row)) for row in [_COLUMNS, *self])


def read_verdicts(path: Path) -> Verdicts:
    """A file that does not exist yet holds none, and a row with an empty label is not one."""
    return _Sheet(Source(path)).verdicts()


def require_writable(path: Path) -> None:
    """Refuses, before any work is done, a name that `record_verdicts` would refuse."""
    editor_for(path)


def record_verdicts(
    path: Path, labels: Mapping[str, int | None], *, overrule: bool = True
) -> Verdicts:
    """Give each text its label, or withdraw its verdict with None. Returns all that now stand.

    Without `overrule`, a text that has a verdict keeps it. A withdrawn row is removed, unless it
    has other cells, such as a note: then only its label is emptied. A missing file is started.
    """
    editor, target = editor_for(path), path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Unlike other locks, this kind leaves no file behind in the user's repository.
    lock = SoftFileLock(target.with_name(f".{target.name}.lock"), timeout=_LOCK_SECONDS)
    try:
        with lock:
            # Read under the lock, so that what another writer has just added is kept.
            sheet = _Sheet(Source(path))
            edit, expected = sheet.edit(labels, overrule)
            if path.exists() and not (edit.changed or edit.removed or edit.added):
                return sheet.verdicts()
            with whole(target) as draft:
                editor(path, draft, edit)
                return _read_back(path, draft, expected)
    except Timeout as error:
        raise PclError(
            f"Another program is writing {path}. If none is, delete {lock.lock_file}."
        ) from error


def _read_back(path: Path, draft: Path, expected: dict[str, set[int]]) -> Verdicts:
    """A workbook, for one, cuts a long cell short."""
    problem = f"{path} is left as it was, because it cannot hold one of these paragraphs whole."
    try:
        written = _Sheet(_QuietSource(draft, format=Source(path).kind))
    except PclError as error:
        raise PclError(problem) from error
    if written.labels_by_key() != expected:
        raise PclError(problem)
    return written.verdicts()


class _QuietSource(Source):
    def warn(self, message: str) -> None:
        """The first reading has said it."""


class _Sheet:
    """The rows of a file of verdicts."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text_column, self.label_column = _COLUMNS
        self.rows: dict[int, Row] | None = None
        self.numbers_by_key: dict[str, list[int]] = {}
        # The rows that have a verdict, by number.
        self.judged: dict[int, tuple[str, int]] = {}
        if _is_unstarted(source.path):
            return
        try:
            self._read()
        except PclError as error:
            if not isinstance(error.__cause__, UnicodeError):
                raise
            raise PclError(f'{source.name} is not UTF-8 text. Save it as "CSV UTF-8".') from error

    def _read(self) -> None:
        with open_table(self.source, self.text_column) as table:
            self.text_column, self.label_column = map(table.require, _COLUMNS)
            self.rows = dict(table.rows)
        for number, row in self.rows.items():
            text = without_apostrophe(table.prose(number, row, self.text_column))
            if not (key := verdict_key(text)):
                continue
            self.numbers_by_key.setdefault(key, []).append(number)
            if cell_text(row.get(self.label_column)).strip():
                self.judged[number] = text, read_flag(table.name, number, row, self.label_column)

    def labels_by_key(self) -> dict[str, set[int]]:
        return {
            key: labels
            for key, numbers in self.numbers_by_key.items()
            if (labels := {self.judged[number][1] for number in numbers if number in self.judged})
        }

    def verdicts(self) -> Verdicts:
        verdicts = dict(self.judged)
        for key, labels in self.labels_by_key().items():
            if len(labels) > 1:
                numbers = [number for number in self.numbers_by_key[key] if number in verdicts]
                self.source.warn(
                    f"{self.source.name}, rows {' and '.join(map(str, numbers))}: one text has "
                    "both labels, so it counts as patronizing."
                )
                verdicts |= {number: (verdicts[number][0], PATRONIZING) for number in numbers}
        return Verdicts(verdicts.values())

    def edit(
        self, labels: Mapping[str, int | None], overrule: bool
    ) -> tuple[Edit, dict[str, set[int]]]:
        """What to change, and what `labels_by_key` should give afterwards."""
        columns = {self.text_column: "string", self.label_column: "int64"}
        edit, expected = Edit(columns, self.rows), self.labels_by_key()
        wanted = {verdict_key(text): (text, label) for text, label in labels.items()}
        for key, (text, label) in wanted.items():
            if not key or (key in expected and not overrule):
                continue
            numbers = self.numbers_by_key.get(key, [])
            if label is None:
                expected.pop(key, None)
                self._withdraw(numbers, edit)
                continue
            expected[key] = {label}
            if not numbers:
                edit.added.append(dict(zip(columns, (_on_one_line(text), label), strict=True)))
            for number in numbers:
                if number not in self.judged or self.judged[number][1] != label:
                    edit.changed[number] = {self.label_column: label}
        return edit, expected

    def _withdraw(self, numbers: list[int], edit: Edit) -> None:
        for number in self.judged.keys() & numbers:
            row = (self.rows or {})[number]
            if is_blank(cell for column, cell in row.items() if column not in edit.columns):
                edit.removed.add(number)
            else:
                edit.changed[number] = {self.label_column: None}


def _is_unstarted(path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    return path.stat().st_size < 100 and path.read_bytes().strip() in (b"", b"[]")

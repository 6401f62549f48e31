"""The documents in a folder, and what was passed over on the way."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from pcl_detect.core.errors import PclError

NO_SUFFIX = "(no suffix)"
# Drafts with no reader. They are found, and then refused, so that nobody takes them for checked.
_OTHER_DRAFTS = (".doc", ".odt", ".pages", ".rtf")


@dataclass(frozen=True)
class Found:
    documents: list[Path] = field(default_factory=list)
    # How many files of each suffix, such as ".png", are not documents.
    passed_over: Counter[str] = field(default_factory=Counter)
    # Files and whole folders that a pattern left out.
    excluded: list[Path] = field(default_factory=list)
    # Files and whole folders whose names start with a dot.
    hidden: list[Path] = field(default_factory=list)


def find_files(path: Path, exclude: Sequence[str], is_document: Callable[[Path], bool]) -> Found:
    patterns = _Patterns(exclude, path)
    if patterns.exclude(path):
        return Found(excluded=[path])
    if not path.is_dir():
        return Found([path])
    found, entered = Found(), set()

    def wanted(entry: Path) -> bool:
        # Word keeps a ~$ file beside each open document.
        if entry.name.startswith((".", "~$")):
            found.hidden.append(entry)
        elif patterns.exclude(entry):
            found.excluded.append(entry)
        else:
            return True
        return False

    for folder, folders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        # A link may lead back to a folder that has been entered.
        if (real := os.path.realpath(folder)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = [name for name in sorted(folders) if wanted(Path(folder, name))]
        for file in filter(wanted, (Path(folder, name) for name in sorted(names))):
            if is_document(file) or file.suffix.lower() in _OTHER_DRAFTS:
                found.documents.append(file)
            else:
                found.passed_over[file.suffix.lower() or NO_SUFFIX] += 1
    found.documents.sort()
    return found


class _Patterns:
    """As if they stood in a .gitignore in the working folder, and in one in the folder named."""

    def __init__(self, patterns: Sequence[str], named: Path) -> None:
        try:
            # A shell completes paths with ./ in front, which git would never match.
            lines = [line[1:] if line.startswith("./") else line for line in patterns]
            self._spec = GitIgnoreSpec.from_lines(lines)
        except ValueError as error:
            raise PclError(f"A pattern to exclude is not valid: {error}") from error
        self._folders = [Path.cwd(), _absolute(named if named.is_dir() else named.parent)]

    def exclude(self, path: Path) -> bool:
        if not self._spec.patterns:
            return False
        full, end = _absolute(path), "/" if path.is_dir() else ""
        answers = [
            self._spec.check_file(full.relative_to(folder).as_posix() + end)
            for folder in self._folders
            if folder in full.parents
        ]
        # The last pattern that matches decides, so that a later ! brings a path back.
        matches = [(each.index, each.include) for each in answers if each.index is not None]
        return bool(matches and max(matches)[1])


def _absolute(path: Path) -> Path:
    """Links are not followed, as patterns speak of the names that the user sees."""
    return Path(os.path.normpath(path.absolute()))


def _refuse_folder(error: OSError) -> None:
    raise PclError(f"{error.filename} cannot be opened: {error.strerror}.") from error

"""The drafts that a command is given, with an account of all in them that is not read."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pcl_detect.core.errors import PclError
from pcl_detect.documents.content import Unread
from pcl_detect.documents.folders import search
from pcl_detect.documents.language import with_language_noted
from pcl_detect.documents.paragraphs import Kind
from pcl_detect.documents.read import Document, read_document

_MOST_NAMED = 5


class Part(NamedTuple):
    file: str
    unread: Unread


class Unreadable(NamedTuple):
    file: str
    # A sentence that names it.
    error: str


@dataclass
class Coverage:
    files: int = 0
    unreadable: list[Unreadable] = field(default_factory=list)
    # Sentences about unread prose, and about files with no text.
    warnings: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    # The files passed over that are not pictures, fonts, styles or the like.
    may_hold_prose: list[Path] = field(default_factory=list)
    excluded: list[Path] = field(default_factory=list)
    hidden: list[Path] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return [each.error for each in self.unreadable]

    @property
    def unread_prose(self) -> list[Part]:
        return [part for part in self.parts if part.unread.prose]

    def left_out(self) -> Iterator[str]:
        """A sentence for each way in which something was left out on purpose."""
        if reasons := Counter(part.unread.reason for part in self.parts if not part.unread.prose):
            yield f"Parts left out on purpose: {_counts(reasons)}."
        yield from self.paths_left_out()

    def left_out_by_file(self) -> Iterator[str]:
        """As `left_out`, with the file and the places of the parts."""
        places: dict[tuple[str, str], dict[str, None]] = {}
        for file, (place, reason, prose) in self.parts:
            if not prose:
                places.setdefault((file, reason), {})[str(place)] = None
        for (file, reason), found in places.items():
            yield f"Left out of {file} on purpose: {reason} ({_names(found)})."
        yield from self.paths_left_out()

    def paths_left_out(self) -> Iterator[str]:
        if self.passed_over:
            yield f"Files passed over, which are not documents: {_counts(self.passed_over)}."
        if self.may_hold_prose:
            yield f"Of those, these may hold prose: {_names(self.may_hold_prose)}."
        if self.excluded:
            yield f"Paths excluded: {_names(self.excluded)}."
        if self.hidden:
            yield f"Hidden paths passed over: {_names(self.hidden)}."


@dataclass(frozen=True)
class Drafts:
    """A fault in one file stops no other. `coverage` is complete once `read` has ended."""

    paths: Sequence[Path]
    encoding: str = "utf-8"
    format: str | None = None
    exclude: Sequence[str] = ()
    skip: Collection[Kind] = ()
    coverage: Coverage = field(default_factory=Coverage, init=False)

    @property
    def files(self) -> list[Path]:
        return list(self._formats)

    @cached_property
    def _formats(self) -> dict[Path, str | None]:
        """Each file, with the format to read it in if its suffix does not decide."""
        formats: dict[Path, str | None] = {}
        for path in dict.fromkeys(self.paths):
            try:
                found = search(path, self.exclude, self.format)
            except PclError as error:
                self.coverage.unreadable.append(Unreadable(str(path), str(error)))
                continue
            formats |= {file: found.format_of(file) for file in found.documents}
            self.coverage.passed_over.update(found.passed_over)
            self.coverage.may_hold_prose += found.may_hold_prose
            self.coverage.excluded += found.excluded
            self.coverage.hidden += found.hidden
        return formats

    def read(self) -> Iterator[Document]:
        for file, format in self._formats.items():
            try:
                document = read_document(file, self.encoding, format)
            except PclError as error:
                self.coverage.unreadable.append(Unreadable(str(file), str(error)))
                continue
            document = with_language_noted(document.without(self.skip))
            self.coverage.files += 1
            self.coverage.warnings += document.warnings
            self.coverage.parts += [Part(document.name, unread) for unread in document.unread]
            yield document


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())


def _names(things: Collection[object]) -> str:
    named, more = ", ".join(map(str, islice(things, _MOST_NAMED))), len(things) - _MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named

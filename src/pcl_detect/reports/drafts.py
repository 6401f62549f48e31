"""The drafts that `pcl check` and `pcl explain` read, with an account of all that they do not."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pcl_detect.core.errors import PclError
from pcl_detect.documents import Document, Kind, Unread, read_document, search

_MOST_NAMED = 5


class Part(NamedTuple):
    file: str
    unread: Unread


@dataclass
class Coverage:
    files: int = 0
    # A sentence for each file that could not be read at all.
    errors: list[str] = field(default_factory=list)
    # Sentences about unread prose, and about files with no text.
    warnings: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    excluded: list[Path] = field(default_factory=list)
    hidden: list[Path] = field(default_factory=list)

    @property
    def unread_prose(self) -> list[Part]:
        return [part for part in self.parts if part.unread.prose]

    def left_out(self) -> Iterator[str]:
        """A sentence for each way in which something was left out on purpose."""
        if reasons := Counter(part.unread.reason for part in self.parts if not part.unread.prose):
            yield f"Parts left out on purpose: {_counts(reasons)}."
        if self.passed_over:
            yield f"Files passed over, which are not documents: {_counts(self.passed_over)}."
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

    @cached_property
    def files(self) -> list[Path]:
        files = []
        for path in dict.fromkeys(self.paths):
            try:
                found = search(path, self.exclude)
            except PclError as error:
                self.coverage.errors.append(str(error))
                continue
            files += found.documents
            self.coverage.passed_over.update(found.passed_over)
            self.coverage.excluded += found.excluded
            self.coverage.hidden += found.hidden
        return list(dict.fromkeys(files))

    def read(self) -> Iterator[Document]:
        for file in self.files:
            try:
                document = read_document(file, self.encoding, self.format).without(self.skip)
            except PclError as error:
                self.coverage.errors.append(str(error))
                continue
            self.coverage.files += 1
            self.coverage.warnings += document.warnings
            self.coverage.parts += [Part(document.name, unread) for unread in document.unread]
            yield document


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())


def _names(paths: list[Path]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(map(str, paths[:_MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")

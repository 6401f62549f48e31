"""Documents as one table for `pcl predict`: a row per paragraph."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from pcl_detect import documents
from pcl_detect.core.errors import PclError, note, warn
from pcl_detect.documents.drafts import Coverage, Part, Unreadable
from pcl_detect.predicting.texts import Chunk, TextInput
from pcl_detect.tables.read import FORMATS, STANDARD_STREAM, Source
from pcl_detect.tables.table import Row, Table, require_distinct


def is_documents(source: Source) -> bool:
    """A text file by itself is read as a table, which streams and has no limit on its length."""
    if source.path != STANDARD_STREAM and source.path.is_dir():
        return not source.parts
    kind = source.format or documents.document_format(source.path) or source.kind or "txt"
    if kind not in (known := {*FORMATS, *documents.FORMATS}):
        raise PclError(
            f"{source.name}: cannot read the format {kind!r}. Save it as one of "
            f"{', '.join(sorted(known))}, or name its format with --input-format."
        )
    return kind not in FORMATS


class ParagraphRow(dict[str, Any]):
    """Its cell has the text as written, which is more than is scored."""

    scored_text = ""


@dataclass(frozen=True)
class DocumentInput(TextInput):
    """`source` is the first of `paths`, and its encoding and format hold for all."""

    paths: Sequence[Path] = ()
    coverage: Coverage = field(default_factory=Coverage, init=False)

    @cached_property
    def files(self) -> list[Path]:
        found = []
        for path in self.paths:
            try:
                in_path = documents.search(path)
                found += in_path.documents
                self.coverage.passed_over.update(in_path.passed_over)
                self.coverage.hidden.extend(in_path.hidden)
            except PclError as error:
                self._fault(error, alone=len(self.paths) == 1)
            if tables := [file for file in sorted(path.glob("[!._]*")) if _is_table(file)]:
                warn(
                    f"{path}: tables such as {tables[0].name} are not read with a folder's "
                    "documents. Name a table by itself, or Parquet parts with --input-format "
                    "parquet."
                )
        return list(dict.fromkeys(found))

    def count_rows(self, stop_after: int | None = None) -> None:
        """Documents are slow to read, and a fault in one stops no other."""

    @contextmanager
    def open(self) -> Iterator[Table]:
        if self.split == "lines":
            raise PclError("--split lines is for a table, or for one text file by itself.")
        name = self.source.name + (" and the other files" if self.paths[1:] else "")
        columns = ["file", "unit", "number", self.text_column]
        require_distinct("The output", columns)
        rows = self._rows(columns)
        first = list(islice(rows, 1))
        if self.coverage.errors and not first:
            raise PclError("No file could be read.")
        yield Table(name, columns, enumerate(chain(first, rows), 1), made={"number": "int64"})

    def chunks(self, table: Table, kind: str) -> Iterator[Chunk]:
        return (
            replace(chunk, texts=[cast(ParagraphRow, row).scored_text for row in chunk.rows])
            for chunk in super().chunks(table, kind)
        )

    def check_all_read(self) -> None:
        for sentence in self.coverage.left_out():
            note(sentence)
        if failed := len(self.coverage.errors):
            raise PclError(f"{failed:,} of the files could not be read. The rest are scored.")

    def _rows(self, columns: list[str]) -> Iterator[Row]:
        for path in self.files:
            try:
                document = self._read(path)
            except PclError as error:
                self._fault(error, alone=len(self.files) == 1 and not self.coverage.errors)
                continue
            self.coverage.parts.extend(Part(document.name, each) for each in document.unread)
            for message in document.warnings:
                warn(message)
            for paragraph in document.paragraphs:
                cells = (document.name, *paragraph.place[:2], paragraph.text)
                row = ParagraphRow(zip(columns, cells, strict=True))
                row.scored_text = paragraph.scored_text
                yield row

    def _read(self, path: Path) -> documents.Document:
        encoding, format = self.source.encoding, self.source.format
        if format not in (*documents.FORMATS, None) or (not format and _is_table(path)):
            raise PclError(f"{path} cannot be read as a table among other files. Name it alone.")
        return documents.read_document(path, encoding, format)

    def _fault(self, error: PclError, *, alone: bool) -> None:
        if alone:
            raise error
        self.coverage.unreadable.append(Unreadable(self.source.name, str(error)))
        note(f"error: {error}")


def _is_table(path: Path) -> bool:
    return Source(path).kind in FORMATS and not documents.document_format(path)

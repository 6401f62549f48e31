"""The text and keyword of each row of a user's table, a chunk at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pcl_detect.core.progress import progress_bar
from pcl_detect.predicting.splitting import ParagraphRow, Split, divide
from pcl_detect.predicting.survey import survey
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import Row, Table

# Rows and characters per chunk. A transformer takes seconds for what TF-IDF does in a blink.
CHUNK_SIZES = {
    "classical": (2000, 1_000_000),
    "transformer": (128, 30_000),
    "phrases": (128, 30_000),
    "committee": (128, 30_000),
    # An export batches only rows of equal length, so it needs more to choose from.
    "onnx": (512, 120_000),
}


@dataclass(frozen=True)
class Chunk:
    rows: list[Row]
    texts: list[str]
    keywords: list[str]


@dataclass(frozen=True)
class TextInput:
    source: Source
    text_column: str = "text"
    # Without one, a column named `keyword` is used if there is any.
    keyword_column: str | None = None
    find_keywords: bool = True
    # Gives a row per piece of each text, numbered in `piece_column`.
    split: Split | None = None
    piece_column: str = "piece"

    @property
    def files(self) -> list[Path]:
        return [self.source.path]

    @contextmanager
    def open(self) -> Iterator[Table]:
        with open_table(self.source, self.text_column) as table:
            divide(table, table.require(self.text_column), self.split, self.piece_column)
            yield table

    def check_all_read(self) -> None:
        """A table's fault has stopped the command already."""

    def count_rows(self, stop_after: int | None = None) -> int | None:
        """Reading a file through first finds its faults before any scoring. None for a pipe."""
        if not (self.source.path.is_file() or self.source.parts):
            return None
        with self.open() as table:
            self._keyword_in(table)
            count = 0
            for _ in progress_bar(table.rows, "Checking", unit="row", delay=2, leave=False):
                if stop_after is not None and count > stop_after:
                    break
                count += 1
        return count

    def chunks(self, table: Table, kind: str, *, reads_sentences: bool = False) -> Iterator[Chunk]:
        """There is always a chunk, if only an empty one, so that writers learn their columns."""
        text, keyword = table.require(self.text_column), self._keyword_in(table)
        survey(table, text, reads_sentences=reads_sentences)
        return self._chunks(table, text, keyword, kind)

    def _chunks(self, table: Table, text: str, keyword: str | None, kind: str) -> Iterator[Chunk]:
        most_rows, most_characters = CHUNK_SIZES[kind]
        chunk, size = Chunk([], [], []), 0
        for number, row in table.rows:
            if len(chunk.rows) >= most_rows or size >= most_characters:
                yield chunk
                chunk, size = Chunk([], [], []), 0
            chunk.rows.append(row)
            prose = table.prose(number, row, text)
            if prose and isinstance(row, ParagraphRow):
                prose = row.scored_text
            chunk.texts.append(prose)
            chunk.keywords.append(table.text(row, keyword))
            size += len(chunk.texts[-1])
        yield chunk

    def _keyword_in(self, table: Table) -> str | None:
        return table.require(self.keyword_column) if self.keyword_column else table.find("keyword")

"""Warnings about text that is unlike what the detectors were trained on."""

import re
from collections.abc import Callable
from itertools import chain

from pcl_detect.core.errors import warn
from pcl_detect.documents.language import is_foreign
from pcl_detect.tables.table import Row, Table

# Only the first rows are judged, so that a long run is warned of before it starts.
_SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 5_000_000
_JUDGED_CHARACTERS = 2000
# Of the news corpus's paragraphs, fewer than one in ten reach either.
_LONG_CHARACTERS = 1000
_LONG_SENTENCES = 4
_SENTENCE_BREAK = re.compile(r"[a-z]{2}[.!?][\"'\u201d\u2019)]?\s+[\"'\u201c\u2018]?[A-Z]")


def survey(table: Table, column: str, *, reads_sentences: bool = False) -> None:
    """Warns at most once. The rows that it reads are put back.

    A detector that `reads_sentences` one at a time is not misled by a long text.
    """
    head: list[tuple[int, Row]] = []
    size = 0
    while (
        len(head) < _SAMPLE_ROWS and size < _SAMPLE_CHARACTERS and (row := next(table.rows, None))
    ):
        head.append(row)
        size += len(table.prose(*row, column))
    table.rows = chain(head, table.rows)
    texts = [table.text(row, column).strip() for _, row in head]

    def mostly(test: Callable[[str], bool]) -> bool:
        """By length, so that a few whole articles outweigh many headlines."""
        return sum(len(text) * (1 if test(text[:_JUDGED_CHARACTERS]) else -1) for text in texts) > 0

    if mostly(_is_numbers):
        warn(
            f"{table.name}: {column!r} holds mostly numbers, whose scores mean nothing. "
            "--text-column names the column to score."
        )
    elif mostly(is_foreign):
        warn(
            f"{table.name}: most of the text does not look like English, which the detectors are "
            "made for."
        )
    elif not reads_sentences and mostly(_is_long):
        warn(
            f"{table.name}: the texts are far longer than the one or two sentences of a usual "
            "training paragraph, and plain sentences around PCL can hide it. Shorten them, or use "
            "--split paragraphs or --split lines where they have line breaks."
        )


def _is_numbers(text: str) -> bool:
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _is_long(text: str) -> bool:
    sentences = len(_SENTENCE_BREAK.findall(text)) + 1
    return len(text) >= _LONG_CHARACTERS or sentences >= _LONG_SENTENCES

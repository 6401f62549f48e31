"""The lines at the top and bottom of a PDF's pages that are no part of its flow of text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pcl_detect.documents.paragraphs import SENTENCE_END, is_label

_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: (?:of|/) #)?\W*")
# In font sizes. Even double-spaced lines of one paragraph are closer than this.
_APART = 2.5


class Line(NamedTuple):
    """Lengths are in points, from the page's lower left corner."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float


# A phrase that recurs is still read, but by itself, so that it cuts no sentence in two.
Treatment = Literal["leave out", "read apart"]


def running_heads(pages: list[list[Line]], largest: float) -> Iterator[tuple[Line, Treatment]]:
    """Page numbers, and the top or bottom lines that recur in their place on other pages.

    Type above the size `largest` is a heading's, however often it recurs.
    """
    edges = dict(edge for lines in pages for edge in _edges(lines))
    counts = Counter(map(_pattern, edges))
    # A chapter of one page has a head of its own, but where most other pages have theirs.
    heads_at = Counter(_slot(line) for line in edges if counts[_pattern(line)] > 1)
    read = set()
    for line, in_a_paragraph in edges.items():
        recurs, is_sentence = counts[_pattern(line)] > 1, SENTENCE_END.search(line.text)
        if _PAGE_NUMBER.fullmatch(_pattern(line)[0]):
            yield line, "leave out"
        elif line.size > largest:
            continue
        elif is_label(line.text) and not (is_sentence or line.text[0].islower()):
            if recurs or (not in_a_paragraph and heads_at[_slot(line)] > len(pages) / 2):
                yield line, "leave out"
        elif recurs and not in_a_paragraph:
            yield line, "read apart" if is_sentence or _pattern(line) not in read else "leave out"
            read.add(_pattern(line))


def _edges(lines: list[Line]) -> Iterator[tuple[Line, bool]]:
    """The top and bottom line, each with whether it is as near to the next as in a paragraph."""
    downwards = sorted(lines, key=lambda line: -line.baseline)
    for line, *inner in (downwards[:2], downwards[:-3:-1]) if lines else ():
        near = [
            other for other in inner if abs(other.baseline - line.baseline) < _APART * line.size
        ]
        yield line, any(abs(other.size - line.size) < 0.5 for other in near)


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "#", line.text.lower()), round(line.baseline)


def _slot(line: Line) -> tuple[int, int]:
    return round(line.baseline), round(line.size)

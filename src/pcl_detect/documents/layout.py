"""A PDF has lines but no paragraphs. These are found as a reader finds them, by their shape."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import simplemma

from pcl_detect.documents.paragraphs import BULLET, Paragraph, Piece, Place

_SENTENCE_END = re.compile(r"[.!?:\u2026][\"'\u201d\u2019)\d]*$")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: (?:of|/) #)?\W*")
# Lines on each side that show where a column's right edge is.
_NEIGHBOURS = 4


class Line(NamedTuple):
    """Lengths are in points, from the page's lower left corner."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float


def paragraphs_of(pages: list[list[Line]]) -> Iterator[Paragraph]:
    lines = _without_running_heads(pages)
    spacing = _usual_spacing(lines)
    starts = [i for i in range(len(lines)) if i == 0 or _starts_paragraph(lines, i, spacing)]
    for start, end in pairwise([*starts, len(lines)]):
        yield _joined(lines[start:end])


def _without_running_heads(pages: list[list[Line]]) -> list[Line]:
    """Drop page numbers, and a top or bottom line that recurs in its place on other pages."""

    def pattern(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text.lower()), round(line.baseline)

    edges = {
        edge(lines, key=lambda line: line.baseline)
        for lines in pages
        if lines
        for edge in (min, max)
    }
    counts = Counter(map(pattern, edges))
    heads = {
        line
        for line in edges
        if counts[pattern(line)] >= max(2, len(pages) // 3)
        or _PAGE_NUMBER.fullmatch(pattern(line)[0])
    }
    return [line for lines in pages for line in lines if line not in heads]


def _usual_spacing(lines: list[Line]) -> float:
    """From one line to the next within a sentence, in font sizes."""
    steps = Counter(
        round((above.baseline - line.baseline) / line.size, 1)
        for above, line in pairwise(lines)
        if line.text[0].islower() and line.size > 0 and above.baseline > line.baseline
    )
    return max(steps, key=steps.__getitem__, default=1.2)


def _starts_paragraph(lines: list[Line], index: int, spacing: float) -> bool:
    above, line = lines[index - 1], lines[index]
    if BULLET.match(line.text) or abs(line.size - above.size) > 0.12 * line.size:
        return True
    sentence_ended = bool(_SENTENCE_END.search(above.text))
    if line.text[0].islower() and not sentence_ended:
        return False
    drop = above.baseline - line.baseline
    same_column = line.page == above.page and drop > 0
    if same_column and drop > (spacing + 0.2) * line.size:
        return True
    indented = line.left > above.left + line.size / 2 and not BULLET.match(above.text)
    if sentence_ended and (indented or not same_column):
        return True
    # The line above was ended on purpose if this line's first word would have fitted on it.
    near = lines[max(0, index - 1 - _NEIGHBOURS) : index + _NEIGHBOURS]
    edge = max(other.right for other in near if other.left <= above.right or other is above)
    first_word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
    return above.right + first_word + line.size < edge


def _joined(lines: list[Line]) -> Paragraph:
    pieces, column = [], 1
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        bullet = BULLET.match(line.text)
        text = line.text[bullet.end() if bullet else 0 :]
        broken = re.search(r"\b\w+-$", text)
        rest = re.match(r"\w+", below.text) if below else None
        if not broken or not rest:
            text += " "
        elif simplemma.is_known(broken[0][:-1] + rest[0], lang="en"):
            # "vulner-able" loses its hyphen, and "well-meaning" keeps it.
            text = text[:-1]
        pieces.append(Piece(text, Place("page", line.page, column)))
        column += len(text)
    return Paragraph(pieces)

"""Plain text, whether it is wrapped or has a paragraph on each line."""

from collections.abc import Iterator
from itertools import groupby

from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import BULLET, Paragraph, Piece, Place

# Nobody wraps text this wide. Word processors save each paragraph as one such line.
WIDEST_WRAP = 130


def read(content: Content) -> Iterator[Paragraph]:
    text = content.text()
    content.check_length(len(text))
    for blank, lines in groupby(enumerate(text.split("\n"), 1), lambda line: not line[1].strip()):
        if not blank:
            yield from _block(list(lines))


def _block(lines: list[tuple[int, str]]) -> Iterator[Paragraph]:
    wrapped = all(len(line.rstrip()) <= WIDEST_WRAP for _, line in lines)
    pieces: list[Piece] = []
    for number, line in lines:
        bullet = BULLET.match(line)
        if pieces and (bullet or not wrapped):
            yield Paragraph(pieces)
            pieces = []
        start = bullet.end() if bullet else 0
        pieces.append(Piece(line[start:] + " ", Place("line", number, start + 1)))
    yield Paragraph(pieces)

"""Plain text, whether it is wrapped or has a paragraph on each line."""

import re
from collections.abc import Iterator

from pcl_detect.core.text import Span
from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import BULLET, Paragraph, Piece, Place

# Nobody wraps text this wide. Word processors save each paragraph as one such line.
WIDEST_WRAP = 130
_BLOCK = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+", re.MULTILINE)
_LINE = re.compile(r"^.*\S", re.MULTILINE)


def read(content: Content) -> Iterator[Paragraph]:
    text = content.text()
    content.check_length(len(text))
    place, passed = Place("line", 1), 0
    for start, end in split_text(text):
        place, passed = place.after(text[passed:start]), start
        yield Paragraph([Piece(text[start:end], place)])


def split_text(text: str) -> Iterator[Span]:
    """Where each paragraph starts and ends, without the mark of a list item.

    Blank lines part the text into blocks. In a block, a list item starts a paragraph, and so does
    every line if one of them is too long to have been wrapped.
    """
    for block in _BLOCK.finditer(text):
        wrapped = all(len(line[0]) <= WIDEST_WRAP for line in _LINE.finditer(text, *block.span()))
        start = end = block.start()
        for line in _LINE.finditer(text, *block.span()):
            bullet = BULLET.match(text, *line.span())
            if bullet or not wrapped:
                if start < end:
                    yield start, end
                start = bullet.end() if bullet else line.start()
            end = line.end()
        if start < end:
            yield start, end

"""A copy of a Word file, with comments on some of its phrases."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from docx.document import Document as WordDocument
from docx.oxml.ns import qn
from docx.text.run import Run

from pcl_detect.documents.paragraphs import Paragraph
from pcl_detect.documents.word.runs import WordFile
from pcl_detect.documents.word.text import RUN, seen

_INITIALS = "PCL"


class Comment(NamedTuple):
    """On `paragraph.text[start:end]`."""

    paragraph: Paragraph
    start: int
    end: int
    text: str


def write_with_comments(
    target: Path, name: str, data: bytes, comments: Iterable[Comment], author: str, note: str = ""
) -> None:
    """The paragraphs must have been read from `data`. `note` is about the whole document."""
    file = WordFile(name, data)
    document = file.document
    if note:
        document.add_comment(_first_run(document), note, author, _INITIALS)
    for paragraph, start, end, text in comments:
        runs, exact = file.anchor(paragraph, start, end)
        if not exact:
            # Word allows no comment there, so this one says where its phrase is.
            text = f'In {paragraph.place}: "{paragraph.text[start:end]}"\n{text}'
        document.add_comment(runs or _first_run(document), text, author, _INITIALS)
    # A file in the strict dialect was read, and is written, in the usual one.
    document.element.attrib.pop(qn("w:conformance"), None)
    document.save(str(target))


def _first_run(document: WordDocument) -> Run:
    first = next(seen(document.element, RUN), None)
    return document.add_paragraph().add_run() if first is None else Run(first, document.part)

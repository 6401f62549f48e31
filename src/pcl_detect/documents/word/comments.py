"""A copy of a Word file, with comments on some of its phrases."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from docx.document import Document as WordDocument
from docx.oxml.ns import nsmap, qn
from lxml.etree import XPath

from pcl_detect.documents.paragraphs import Paragraph
from pcl_detect.documents.word.runs import Anchor, WordFile

_INITIALS = "PCL"
_TEXT_INSIDE = XPath("descendant::w:t[1]", namespaces=nsmap)
_TEXT_AFTER = XPath("following::w:t[1]", namespaces=nsmap)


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
    earlier = _earlier_comments(document)

    def add(anchor: Anchor, head: str, rest: str = "") -> None:
        """Unless the file is a copy that has it already, which someone may have answered."""
        if not any(text.startswith(head) for text in earlier[_text_from(anchor.runs[0].element)]):
            document.add_comment(anchor.runs, head + rest, author, _INITIALS)

    if note:
        add(file.anchor_near(), note)
    for paragraph, start, end, text in comments:
        anchor = file.anchor(paragraph, start, end)
        # Where the comment cannot stand on just its phrase, it says which that is.
        where = "" if anchor.exact else f'In {paragraph.place}: "{paragraph.text[start:end]}"\n'
        advice, newline, rest = text.partition("\n")
        add(anchor, where + advice, newline + rest)
    # A file in the strict dialect was read, and is written, in the usual one.
    document.element.attrib.pop(qn("w:conformance"), None)
    document.save(str(target))


def _earlier_comments(document: WordDocument) -> defaultdict[Any, list[str]]:
    """The texts of our own, by the first text of the body that they stand on or before."""
    found = defaultdict[Any, list[str]](list)
    starts = list(document.element.iter(qn("w:commentRangeStart")))
    comments = document.comments if starts else ()
    ours = {str(each.comment_id): each.text for each in comments if each.initials == _INITIALS}
    for start in starts:
        if text := ours.get(start.get(qn("w:id"))):
            found[_text_from(start)].append(text)
    return found


def _text_from(element: Any) -> Any:
    return next(iter(_TEXT_INSIDE(element) or _TEXT_AFTER(element)), None)

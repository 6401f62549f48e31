"""The words in and about a Word file's pictures, diagrams and charts."""

from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn

from pcl_detect.documents.content import HALF_A_PAGE, SCAN
from pcl_detect.documents.office.drawings import LINKS, drawn_texts, linked_texts
from pcl_detect.documents.word.text import seen

PICTURES = (qn("w:drawing"), qn("w:pict"), qn("w:object"))
_VML = "{urn:schemas-microsoft-com:vml}"
_OFFICE = "{urn:schemas-microsoft-com:office:office}"
# Alt text, in today's drawings and in old ones, and WordArt.
_WORDED_ATTRIBUTES = {qn("wp:docPr"): "descr", f"{_VML}shape": "alt", f"{_VML}textpath": "string"}
# Word's unit of length.
_PER_MILLIMETRE = 36_000


def picture_texts(picture: Any, part: Any) -> Iterator[str]:
    for element in _own(picture, *_WORDED_ATTRIBUTES, *LINKS):
        if element.tag in _WORDED_ATTRIBUTES:
            yield element.get(_WORDED_ATTRIBUTES[element.tag], "")
        else:
            yield from linked_texts(element, part)
    yield from drawn_texts(picture)


def unreadable(picture: Any) -> str | None:
    """What it is, if it is likely to show sentences that the file does not hold as text."""
    if any(True for _ in _own(picture, f"{_OFFICE}OLEObject", qn("w:objectEmbed"))):
        return "an embedded file"
    area = sum(int(each.get("cx")) * int(each.get("cy")) for each in _own(picture, qn("wp:extent")))
    if area > HALF_A_PAGE * _PER_MILLIMETRE**2 and is_image(picture):
        return SCAN
    return None


def is_image(picture: Any) -> bool:
    return any(True for _ in _own(picture, qn("a:blip"), f"{_VML}imagedata"))


def _own(picture: Any, *tags: str) -> Iterator[Any]:
    """A text box may hold other pictures, which get their own turn."""
    return (each for each in seen(picture, *tags) if next(each.iterancestors(*PICTURES)) is picture)

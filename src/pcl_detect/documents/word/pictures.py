"""The words in and about a Word file's pictures, diagrams and charts."""

from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from pcl_detect.documents.content import SCAN
from pcl_detect.documents.word.text import seen

PICTURES = (qn("w:drawing"), qn("w:pict"), qn("w:object"))
_VML = "{urn:schemas-microsoft-com:vml}"
_OFFICE = "{urn:schemas-microsoft-com:office:office}"
# Alt text, in today's drawings and in old ones, and WordArt.
_WORDED_ATTRIBUTES = {qn("wp:docPr"): "descr", f"{_VML}shape": "alt", f"{_VML}textpath": "string"}
# SmartArt and charts keep their words in parts of their own.
_LINKS = {qn("dgm:relIds"): qn("r:dm"), qn("c:chart"): qn("r:id")}
# Half of an A4 page, in the square of Word's unit, of which 36,000 make a millimetre.
_HALF_A_PAGE = 210 * 297 * 36_000**2 / 2


def picture_texts(picture: Any, part: Any) -> Iterator[str]:
    for element in _own(picture, *_WORDED_ATTRIBUTES, *_LINKS):
        if element.tag in _WORDED_ATTRIBUTES:
            yield element.get(_WORDED_ATTRIBUTES[element.tag], "")
        elif (link := part.rels.get(element.get(_LINKS[element.tag]))) and not link.is_external:
            yield from _drawn_texts(parse_xml(link.target_part.blob))
    yield from _drawn_texts(picture)


def unreadable(picture: Any) -> str | None:
    """What it is, if it is likely to show sentences that the file does not hold as text."""
    if any(True for _ in _own(picture, f"{_OFFICE}OLEObject", qn("w:objectEmbed"))):
        return "an embedded file"
    area = sum(int(each.get("cx")) * int(each.get("cy")) for each in _own(picture, qn("wp:extent")))
    if area > _HALF_A_PAGE and is_image(picture):
        return SCAN
    return None


def is_image(picture: Any) -> bool:
    return any(True for _ in _own(picture, qn("a:blip"), f"{_VML}imagedata"))


def _own(picture: Any, *tags: str) -> Iterator[Any]:
    """A text box may hold other pictures, which get their own turn."""
    return (each for each in seen(picture, *tags) if next(each.iterancestors(*PICTURES)) is picture)


def _drawn_texts(root: Any) -> Iterator[str]:
    for paragraph in root.iter(qn("a:p")):
        leaves = paragraph.iter(qn("a:t"), qn("a:br"))
        yield "".join(" " if leaf.tag == qn("a:br") else leaf.text or "" for leaf in leaves)
    # The names of a chart's series and categories.
    for labels in root.iter(qn("c:strCache"), qn("c:strLit")):
        yield from (label.text or "" for label in labels.iter(qn("c:v")))

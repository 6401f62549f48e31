"""Word's .docx, as it reads with every tracked change accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from pcl_detect.documents.content import Content
from pcl_detect.documents.limits import LARGEST_UNPACKED
from pcl_detect.documents.paragraphs import Paragraph, Piece, Place, Unit
from pcl_detect.errors import PclError, first_line

# Both an encrypted .docx and an old .doc are such a container, and not a zip file.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_NOT_PROSE_STYLE = re.compile(r"\bcode\b|preformatted|^(?:toc|contents) \d", re.IGNORECASE)
_NOTES: dict[Unit, str] = {
    "footnote": RELATIONSHIP_TYPE.FOOTNOTES,
    "endnote": RELATIONSHIP_TYPE.ENDNOTES,
}
_PARAGRAPH, _TEXT = qn("w:p"), qn("w:t")
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Deleted and moved text, and the second copy of a text box that is kept for old readers.
_UNSEEN = (
    qn("w:del"),
    qn("w:moveFrom"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def read(content: Content) -> Iterator[Paragraph]:
    body, notes, skipped_styles = _parts(content)
    number = 0
    for element, text in _texts(body):
        number += 1
        if element.style not in skipped_styles:
            yield from _paragraphs(text, "paragraph", number)
    if not number and next(body.iter(qn("w:drawing"), qn("w:pict")), None) is not None:
        raise content.only_pictures()
    for unit, part in notes.items():
        # Those with a type only hold the line above the notes.
        written = (note for note in part if note.get(qn("w:type"), "normal") == "normal")
        for number, note in enumerate(written, 1):
            for _, text in _texts(note):
                yield from _paragraphs(text, unit, number)


def _parts(content: Content) -> tuple[Any, dict[Unit, Any], set[str]]:
    """The body, the notes by kind, and the ids of the styles that are not prose."""
    if content.data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content.data:
            raise PclError(f"{content.name} is encrypted. Save a copy without the password.")
        raise PclError(f"{content.name} is in Word's old .doc format. Save it again as .docx.")
    try:
        with zipfile.ZipFile(io.BytesIO(content.data)) as package:
            # zipfile unpacks no more than a part declares.
            unpacked = sum(part.file_size for part in package.infolist())
        if unpacked <= LARGEST_UNPACKED:
            document = docx.Document(io.BytesIO(content.data))
            related = {link.reltype: link for link in document.part.rels.values()}
            notes = {
                unit: parse_xml(related[kind].target_part.blob)
                for unit, kind in _NOTES.items()
                if kind in related
            }
            styles = {s.style_id for s in document.styles if _NOT_PROSE_STYLE.search(s.name or "")}
            return document.element, notes, styles
    # Damage shows as any of a dozen errors, of zipfile, zlib, lxml and python-docx.
    except Exception as error:
        raise PclError(
            f"{content.name} is damaged, or is not a Word document ({first_line(error)}). Open it "
            "and save it again as .docx."
        ) from error
    raise PclError(f"{content.name} is past the limit of {LARGEST_UNPACKED:,} bytes unpacked.")


def _texts(root: Any) -> Iterator[tuple[Any, str]]:
    """Each paragraph that has text, in tables, text boxes and content controls too.

    python-docx's own `paragraphs` and `text` pass over those, and over tracked insertions.
    """
    for paragraph in root.iter(_PARAGRAPH):
        if next(paragraph.iterancestors(*_UNSEEN), None) is not None:
            continue
        text = "".join(
            _CHARACTERS.get(leaf.tag) or leaf.text or ""
            for leaf in paragraph.iter(_TEXT, *_CHARACTERS)
            if leaf.getparent().tag == qn("w:r")
            and next(leaf.iterancestors(_PARAGRAPH, *_UNSEEN)) is paragraph
        )
        if text.strip():
            yield paragraph, text


def _paragraphs(text: str, unit: Unit, number: int) -> Iterator[Paragraph]:
    """Text pasted from the web often parts its paragraphs with two line breaks."""
    column = 1
    for part in text.split("\n\n"):
        yield Paragraph([Piece(part, Place(unit, number, column))])
        column += len(part) + 2

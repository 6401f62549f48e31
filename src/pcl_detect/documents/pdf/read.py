"""PDF: the lines of each page, which `layout` joins into paragraphs."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from heapq import merge
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pcl_detect.core.errors import PclError
from pcl_detect.documents.content import SCAN, Content
from pcl_detect.documents.paragraphs import Paragraph, Place
from pcl_detect.documents.pdf.extras import BARE, annotation_paragraphs, name_graphics
from pcl_detect.documents.pdf.layout import paragraphs_of
from pcl_detect.documents.pdf.running_heads import Line

# PDFium may be used by one thread at a time, even for different files.
_PDFIUM = threading.Lock()
# PDFium gives a hyphen that ends a line as U+0002, with no line end after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
# In font sizes. Letters closer than this are in one word.
_NARROWEST_SPACE = 0.05


def read(content: Content) -> Iterator[Paragraph]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content.data)) as document:
            pages, typed = _pages(document, content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise content.encrypted() from error
        raise PclError(f"{content.name} is damaged, or is not a PDF. Export it again.") from error
    return merge(paragraphs_of(pages, content), typed, key=lambda each: each.pieces[0].place.number)


def _pages(document: Any, content: Content) -> tuple[list[list[Line]], list[Paragraph]]:
    """The lines of each page, and the paragraphs that were typed into its forms."""
    content.check_pages(len(document), "pages")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        content.cannot_read(Place("page", 1), "a form that only Adobe's programs show")
    elif document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    if document.count_attachments():
        content.cannot_read(Place("page", 1), "an attached file")
    pages, typed, counts, characters = [], list[Paragraph](), [], 0
    for number in range(1, len(document) + 1):
        place = Place("page", number)
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
            counts.append(text.count_chars())
            content.check_length(characters := characters + counts[-1])
            pages.append(list(_lines(text, number)))
            name_graphics(page, counts[-1], place, content)
            typed += annotation_paragraphs(page, document.formenv, place, content)
            if _is_garbled(text):
                content.cannot_read(place, "a font that does not say which letters it draws")
    scans = {each.place.number for each in content.unread if each.reason == SCAN}
    has_text = (count >= (BARE if n in scans else 1) for n, count in enumerate(counts, 1))
    if scans and not any(has_text) and not any(each.text for each in typed):
        raise content.only_pictures()
    return pages, typed


def _is_garbled(text: Any) -> bool:
    """More than a few symbols or ligatures have no known letter."""
    sample = range(0, text.count_chars(), 5)
    unknown = sum(raw.FPDFText_HasUnicodeMapError(text, index) == 1 for index in sample)
    return unknown > max(3, len(sample) / 10)


def _lines(text: Any, page: int) -> Iterator[Line]:
    # One by one, as the page's text in one string does not line up with the characters' boxes.
    codes = (raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    characters = "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)
    for found in _LINE.finditer(characters):
        line, start = found[0].rstrip(), found.start()
        left = text.get_charbox(start, loose=True)[0]
        right = text.get_charbox(start + len(line) - 1, loose=True)[2]
        # The middle letter speaks for the line, where a bullet or a note's number would not.
        letters = [index for index, character in enumerate(line) if character.isalpha()] or [0]
        baseline, size = _baseline_and_size(text, start + letters[len(letters) // 2])
        line = _without_false_spaces(text, line, start, size)
        # Characters past the basic plane arrive in two halves.
        line = line.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield Line(line.replace("\x02", "-"), page, left, right, baseline, size)


def _without_false_spaces(text: Any, line: str, start: int, size: float) -> str:
    """Some programs follow a ligature with a space that takes no room, or that starts inside it."""

    def mended(space: re.Match[str]) -> str:
        index = start + space.start()
        # PDFium adds spaces of its own at gaps, and gives them no width.
        if raw.FPDFText_IsGenerated(text, index):
            return " "
        width = math.dist(_origin(text, index), _origin(text, index + 1))
        gap = abs(_origin(text, index + 1)[0] - text.get_charbox(index - 1, loose=True)[2])
        # The hook of an italic f reaches over a true space, so there the gap says nothing.
        is_joined = gap < _NARROWEST_SPACE * size and line[space.start() - 1] not in "f\ufb00"
        return "" if is_joined or width < _NARROWEST_SPACE * size else " "

    return re.sub(r"(?:(?<=f[filt]|Th)|(?<=[\ufb00-\ufb06])) (?=\w)", mended, line)


def _baseline_and_size(text: Any, index: int) -> tuple[float, float]:
    """Unlike a character's box, these are the same for every letter and typeface of a line."""
    scale = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, scale)
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(scale.c, scale.d)
    return _origin(text, index)[1], size


def _origin(text: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    return x.value, y.value

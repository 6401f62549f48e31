"""PDF: the lines of each page, which `layout` joins into paragraphs."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pcl_detect.documents.content import Content
from pcl_detect.documents.layout import Line, paragraphs_of
from pcl_detect.documents.limits import MOST_PAGES
from pcl_detect.documents.paragraphs import Paragraph, Place
from pcl_detect.errors import PclError

# PDFium may be used by one thread at a time, even for different files.
_PDFIUM = threading.Lock()
# PDFium gives a hyphen that ends a line as U+0002, with no line end after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
# A page with a picture and no more text than a stamp or a page number is taken for a scan.
_FEWEST_CHARACTERS = 20


def read(content: Content) -> Iterator[Paragraph]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content.data)) as document:
            pages = _pages(document, content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            cause = "is encrypted. Save a copy without the password."
        else:
            cause = "is damaged, or is not a PDF. Export it again."
        raise PclError(f"{content.name} {cause}") from error
    return paragraphs_of(pages)


def _pages(document: Any, content: Content) -> list[list[Line]]:
    if len(document) > MOST_PAGES:
        raise PclError(f"{content.name} is past the limit of {MOST_PAGES:,} pages. Split it.")
    pages, pictures, characters = [], [], 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
            content.check_length(characters := characters + text.count_chars())
            pages.append(list(_lines(text, number)))
            bare = text.count_chars() < _FEWEST_CHARACTERS
            if bare and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                pictures.append(number)
    if pictures and not any(lines for n, lines in enumerate(pages, 1) if n not in pictures):
        raise content.only_pictures()
    for number in pictures:
        content.cannot_read(Place("page", number), "a picture that may be scanned text")
    return pages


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
        # Characters past the basic plane arrive in two halves.
        line = line.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield Line(line.replace("\x02", "-"), page, left, right, baseline, size)


def _baseline_and_size(text: Any, index: int) -> tuple[float, float]:
    """Unlike a character's box, these are the same for every letter and typeface of a line."""
    x, y, scale = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetMatrix(text, index, scale)
    return y.value, raw.FPDFText_GetFontSize(text, index) * math.hypot(scale.c, scale.d)

"""What a PDF's page shows besides its text: pictures, outlines, filled-in forms and comments."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pypdfium2 import raw

from pcl_detect.documents.content import SCAN, Content
from pcl_detect.documents.paragraphs import Paragraph, Piece, Place

# A page with fewer characters has only its number.
BARE = 20
# A page with fewer characters may have only a scanner's stamp or a letterhead.
_SPARSE = 300
# Shapes of a letter's size that are too many for a logo: on a sparse page, and on one line.
_MANY_SHAPES, _SHAPES_IN_A_ROW = 40, 15
# A rectangle has five segments, and most letters have more than twice as many.
_LETTER_SEGMENTS = 10
_WORDED_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX)


def name_graphics(page: Any, characters: int, place: Place, content: Content) -> None:
    """Nothing here recognises letters, so graphics are judged by their size and number."""
    covered, shapes, rows = 0.0, 0, Counter[int]()
    for shown in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = _bounds(shown)
        width, height = right - left, top - bottom
        if shown.type == raw.FPDF_PAGEOBJ_IMAGE:
            covered += width * height / (page.get_width() * page.get_height() or 1)
        elif 3 < height < 100 and _is_filled(shown):
            letters = raw.FPDFPath_CountSegments(shown) // _LETTER_SEGMENTS
            shapes += width < 2 * height
            # A whole line may be one shape, which is then about as wide as its letters together.
            rows[round(bottom / 2)] += min(letters, max(1, int(2 * width / height)))
    if (covered and characters < BARE) or (covered > 0.5 and characters < _SPARSE):
        content.cannot_read(place, SCAN)
    elif covered:
        content.leave_out(place, "a picture")
    in_a_row = max(rows.values(), default=0) >= _SHAPES_IN_A_ROW
    if in_a_row or (shapes >= _MANY_SHAPES and characters < _SPARSE):
        content.cannot_read(place, "shapes that may be letters turned into outlines")


def annotation_paragraphs(
    page: Any, forms: Any, place: Place, content: Content
) -> Iterator[Paragraph]:
    """What was typed into a form, or onto the page."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            text = _shown_text(annotation, forms, place, content)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
        for part in text.replace("\r\n", "\n").replace("\r", "\n").split("\n\n"):
            yield Paragraph([Piece(part, place)])


def _shown_text(annotation: Any, forms: Any, place: Place, content: Content) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        return ""
    if kind != raw.FPDF_ANNOT_WIDGET:
        text = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    elif not forms:
        text = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"V"))
    elif raw.FPDFAnnot_GetFormFieldType(forms, annotation) in _WORDED_FIELDS:
        text = _string(partial(raw.FPDFAnnot_GetFormFieldValue, forms, annotation))
    else:
        return ""
    hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
    if text and (hidden or kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)):
        content.leave_out(place, "hidden text" if hidden else "a comment")
        return ""
    return text


def _string(get: Callable[[Any, int], int]) -> str:
    """PDFium is asked for a string's size, and then for the string."""
    buffer = ctypes.create_string_buffer(get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _bounds(shown: Any) -> tuple[float, float, float, float]:
    """On the page, also for an object inside a group."""
    left, bottom, right, top = shown.get_bounds()
    while shown := shown.container:
        left, bottom, right, top = shown.get_matrix().on_rect(left, bottom, right, top)
    return left, bottom, right, top


def _is_filled(path: Any) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    return bool(raw.FPDFPath_GetDrawMode(path, fill, stroke) and fill.value)

"""What the styles of a Word file say about its text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from docx.oxml.ns import qn

from pcl_detect.documents.paragraphs import Kind

# Whole names only: "Code of Conduct" is prose.
_CODE = re.compile(
    r"(?:source |html |inline )?code(?: ?(?:block|listing|sample|char))?|verbatim(?: char)?"
    r"|(?:html )?preformatted(?: text)?"
)
_CONTENTS = re.compile(r"(?:toc|contents) \d")
_HEADING = re.compile(r"heading(?: \d+)?|title|subtitle")
_QUOTE = re.compile(r"(?:intense |block ?|pull ?)?(?:quote|quotations?)|block text")
_BODY_LEVEL = "9"
_qualified = cache(qn)


class Styles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {each.get(qn("w:styleId")): each for each in styles.iter(qn("w:style"))}
        self._lineage = cache(lambda style: list(self._ancestry(style)))

    def kind(self, paragraph: Any) -> Kind:
        styles = self._of(paragraph, "w:pPr", "w:pStyle")
        if any(_QUOTE.fullmatch(_name(style)) for style in styles):
            return "quote"
        level = _setting([paragraph, *styles], "w:pPr", "w:outlineLvl")
        named = any(_HEADING.fullmatch(_name(style)) for style in styles)
        return "heading" if named or level not in (None, _BODY_LEVEL) else "other"

    def not_prose(self, paragraph: Any) -> str | None:
        """What the paragraph is instead."""
        for style in self._of(paragraph, "w:pPr", "w:pStyle")[:1]:
            if _CODE.fullmatch(_name(style)):
                return "a block of code"
            if _CONTENTS.fullmatch(_name(style)):
                return "a line of the table of contents"
        return None

    def is_code(self, run: Any) -> bool:
        return any(_CODE.fullmatch(_name(each)) for each in self._of(run, "w:rPr", "w:rStyle")[:1])

    def is_hidden(self, run: Any, paragraph: Any) -> bool:
        styles = [*self._of(run, "w:rPr", "w:rStyle"), *self._of(paragraph, "w:pPr", "w:pStyle")]
        return _setting([run, *styles], "w:rPr", "w:vanish") not in (None, "0", "false", "off")

    def _of(self, element: Any, properties: str, reference: str) -> list[Any]:
        """Its style, and then those that the style is based on."""
        return self._lineage(_setting([element], properties, reference))

    def _ancestry(self, style_id: str | None) -> Iterator[Any]:
        seen = set()
        while style_id and style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield (style := self._by_id[style_id])
            style_id = _setting([style], "w:basedOn")


def _name(style: Any) -> str:
    return (_setting([style], "w:name") or "").lower()


def _setting(elements: list[Any], *path: str) -> str | None:
    """From the first of the elements that has it. A bare switch gives the empty string."""
    for element in elements:
        for tag in path:
            if (element := next(element.iterchildren(_qualified(tag)), None)) is None:
                break
        else:
            return str(element.get(_qualified("w:val"), ""))
    return None

"""Comments in a page whose words people see all the same."""

import html
import json
import re
from collections.abc import Iterator

from pcl_detect.documents.paragraphs import Paragraph, reads_as_prose
from pcl_detect.documents.web.markers import Excerpt, SourceText, unmarked

_TAG = re.compile(r"<[^<>]*>")
_JSON_STRING = re.compile(r'(?<!\\)"(?:\\.|[^"\\])*+"')
_CONDITION = re.compile(r"\A\[if [^\]]*\]>|<!\[endif\]\Z", re.IGNORECASE)


def shown_in(marked: str, offset: int, source: SourceText) -> Iterator[Paragraph]:
    """The sentences in a comment, whose text starts at `offset`, that some program shows."""
    if unmarked(marked).lstrip().startswith("wp:"):
        yield from _block_settings(source, offset)
    elif _CONDITION.match(marked):
        # Outlook shows what an e-mail puts in <!--[if mso]> ... <![endif]-->.
        text = html.unescape(_TAG.sub(" ", _CONDITION.sub(" ", marked)))
        if is_worded(unmarked(text)):
            yield Paragraph(list(source.pieces(text, offset)))


def is_worded(html: str) -> bool:
    return reads_as_prose(_TAG.sub(" ", html))


def _block_settings(source: SourceText, start: int) -> Iterator[Paragraph]:
    """WordPress keeps the text of many blocks in their comment, as JSON."""
    end = source.text.find("-->", start)
    for string in _JSON_STRING.finditer(source.text, start, len(source.text) if end < 0 else end):
        try:
            text = json.loads(string[0], strict=False)
        except ValueError:
            text = string[0][1:-1]
        if is_worded(text):
            excerpt = Excerpt(text, source, *string.span())
            parts = re.finditer(rf"({_TAG.pattern})|<|[^<]+", excerpt.text)
            yield Paragraph(
                [
                    piece
                    for part in parts
                    for piece in excerpt.pieces(part[0], part.start(), not part[1])
                ]
            )

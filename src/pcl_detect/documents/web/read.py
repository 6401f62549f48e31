"""HTML, parsed as a browser parses it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from turbohtml.detect import detect

from pcl_detect.core.errors import PclError
from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import Paragraph
from pcl_detect.documents.web.elements import VOID
from pcl_detect.documents.web.markers import Source, marker
from pcl_detect.documents.web.templates import without_tags
from pcl_detect.documents.web.tree import page_paragraphs

# A marker may go only where it cannot change the tree.
_BEFORE_TEXT = re.compile(
    # After a tag, unless white space is all that follows: a table or the head allows no more.
    r"(?:\A|>)[\t\n\f\r ]*+(?=[^<]|<(?![a-z/!?]))"
    # After a character reference, which is longer than what it stands for.
    r"|&#?[a-z0-9]{1,32};?"
    # In a comment, and in an attribute that may hold words or that shows where its element is.
    r"|<!--\s*+(?=\w)"
    r"|\b(?:alt|content|data|placeholder|src|srcdoc|title|value)\s*=\s*[\"']?"
    r"|(?<=\w)=[\"'](?=\w+,? )",
    re.IGNORECASE,
)
_SELF_CLOSED = re.compile(r"<([a-zA-Z][\w.:-]*+)(?:[^<>\"']|\"[^\"<]*\"|'[^'<]*')*+(?<=/)>")


def read(content: Content) -> Iterator[Paragraph]:
    return _paragraphs(Source(_text(content)), content)


def html_paragraphs(source: str, first_line: int = 1) -> Iterator[Paragraph]:
    """For HTML in a string. `parse_document` also says what was left out."""
    return _paragraphs(Source(source, first_line), Content("The page", b"", "utf-8"))


def marked_html(html: str, start: int = 0) -> str:
    """For `html` that stands at `start` in its file."""
    return _BEFORE_TEXT.sub(lambda found: found[0] + marker(start + found.end()), html)


def with_end_tags(html: str) -> str:
    """In XHTML and MDX, <script/> is a whole element. In HTML it would take in all the rest."""
    return _SELF_CLOSED.sub(
        lambda tag: tag[0] + f"</{tag[1]}>" * (tag[1].lower() not in VOID), html
    )


def _paragraphs(source: Source, content: Content) -> Iterator[Paragraph]:
    content.check_markup(source.text)
    text, sentences = without_tags(source, content)
    html, has_text = marked_html(text), False
    if content.name.lower().endswith(".xhtml"):
        html = with_end_tags(html)
    for paragraph, in_body in page_paragraphs(html, sentences, source, content):
        has_text |= in_body and paragraph.has_prose
        yield paragraph
    if not (has_text or content.unread) and (script := re.search(r"(?i)<script[^<>]+src", text)):
        place = source.place(script.start())
        content.cannot_read(place, "no text but what a script may write")


def _text(content: Content) -> str:
    try:
        return content.text()
    except PclError:
        # Full confidence comes from a <meta charset> or a byte order mark, and never from a guess.
        declared = detect(content.data)
        if content.encoding != "utf-8" or declared.confidence < 1 or not declared.codec:
            raise
        return replace(content, data=content.data.decode(declared.codec).encode()).text()

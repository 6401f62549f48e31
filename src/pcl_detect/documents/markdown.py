"""Markdown: CommonMark with GitHub's tables, after any front matter."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import Paragraph, Piece, Place
from pcl_detect.documents.web import html_paragraphs

# Opening with a key or a comment tells it from prose between two horizontal rules.
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:[\w\"'. -]{1,60}[:=]|#|\[))(?s:.*?)^(?:\1|\.\.\.)[ \t]*$",
    re.MULTILINE,
)


def read(content: Content) -> Iterator[Paragraph]:
    text = content.text()
    content.check_length(len(text))
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    # Unjoined, escapes and entities are tokens of their own, and all other text is as typed.
    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    parser.enable(["table", "strikethrough"]).disable("text_join")
    source = _Source(text)
    quotes = headings = 0
    for block in parser.parse(text):
        quotes += block.nesting * (block.tag == "blockquote")
        headings += block.nesting * block.type.startswith("heading")
        if block.type in ("fence", "code_block") and block.map:
            content.leave_out(Place("line", block.map[0] + 1), "a block of code")
        if block.type == "html_block" and block.map:
            yield from html_paragraphs(block.content, first_line=block.map[0] + 1)
        elif block.type == "inline" and block.map:
            source.enter_lines(*block.map)
            pieces = [_piece(token, source) for token in block.children or []]
            yield Paragraph(pieces, "quote" if quotes else "heading" if headings else "other")


def _piece(token: Token, source: "_Source") -> Piece:
    if token.type == "text":
        return Piece(token.content, source.pass_over(token.content))
    if token.type == "text_special":
        return Piece(token.content, source.pass_over(token.markup))
    place = source.pass_over(token.content)
    if token.type == "code_inline":
        return Piece(token.content, place, scored=False)
    if token.type == "link_close":
        source.pass_link_target()
    parts_words = token.type.endswith("break") or token.content.lower().startswith("<br")
    return Piece(" " if parts_words else "", place)


class _Source:
    """The parser gives lines but no columns, so each token is looked up after the one before."""

    _LINK_TARGET = re.compile(r"[*_~`]*\](?:\([^)]*\)|\[[^\]]*\])")

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text + "\n"))]
        self._position = self._end = 0

    def enter_lines(self, first: int, after: int) -> None:
        # The cells of a table's row share a line.
        self._position = max(self._position, self._line_starts[first])
        self._end = self._line_starts[after]

    def pass_over(self, typed: str) -> Place:
        if (start := self._text.find(typed, self._position, self._end)) < 0:
            start = self._position
        else:
            self._position = start + len(typed)
        line = bisect_right(self._line_starts, start)
        return Place("line", line, start - self._line_starts[line - 1] + 1)

    def pass_link_target(self) -> None:
        if target := self._LINK_TARGET.match(self._text, self._position, self._end):
            self._position = target.end()

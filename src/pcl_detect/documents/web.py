"""HTML: the prose that a visitor reads, without the page's navigation."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import Paragraph, Piece, Place


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol p pre "
    "section summary table td th tr ul"
)
_NOT_PROSE = _names(
    "address audio button code del iframe kbd math menu nav noscript pre samp script select style "
    "svg template textarea title video xml"
)
_NAVIGATION_ROLES = _names("banner contentinfo menu menubar navigation search")
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
# Ended by the next of their kind, if the author leaves the end tag out.
_SELF_ENDING = _names("dd dt li option p td th tr")
# A character reference, or the rest of a line up to one.
_RUN = re.compile(r"&#?\w{1,32};?|\n|&?[^&\n]*")
_FEED_SIZE = 2**20


def read(content: Content) -> Iterator[Paragraph]:
    return html_paragraphs(content.text())


def html_paragraphs(source: str, first_line: int = 1) -> Iterator[Paragraph]:
    parser = _Prose(first_line)
    # The parser reports text once it is decoded, which would hide the columns that a character
    # reference takes up. NUL is in no document, so it can stand in for the ampersand.
    source = source.replace("&", "\0") + "<hr>"
    # In portions, so that a page with too much text is refused without parsing all of it.
    for start in range(0, len(source), _FEED_SIZE):
        parser.feed(source[start : start + _FEED_SIZE])
        yield from parser.paragraphs
        parser.paragraphs.clear()
    parser.end_paragraph()
    yield from parser.paragraphs


class _Element(NamedTuple):
    tag: str = ""
    left_out: bool = False
    in_link: bool = False
    in_heading: bool = False
    in_article: bool = False


class _Prose(HTMLParser):
    def __init__(self, first_line: int) -> None:
        super().__init__()
        self.paragraphs: list[Paragraph] = []
        self._first_line = first_line
        self._open = [_Element()]
        self._open_tags: Counter[str] = Counter()
        self._pieces: list[Piece] = []
        self._only_links = True
        self._after_break = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _SELF_ENDING and self._open[-1].tag == tag:
            self.handle_endtag(tag)
        # Two line breaks in a row are how many editors part paragraphs.
        if tag in _BLOCKS or (tag == "br" and self._after_break):
            self.end_paragraph()
        if tag == "br":
            self.handle_data(" ")
            self._after_break = True
        elif tag not in _VOID:
            self._open.append(_child(self._open[-1], tag, dict(attrs)))
            self._open_tags[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.end_paragraph()
        closed = ""
        while self._open_tags[tag] and closed != tag:
            closed = self._open.pop().tag
            self._open_tags[closed] -= 1

    def handle_data(self, data: str) -> None:
        element = self._open[-1]
        if element.left_out:
            return
        self._after_break &= data.isspace()
        if (element.in_heading or not element.in_link) and re.search(r"(?<![\0\w#])\w", data):
            self._only_links = False
        line, column = self.getpos()
        for run in _RUN.findall(data.replace("\0", "&")):
            place = Place("line", self._first_line + line - 1, column + 1)
            self._pieces.append(Piece(html.unescape(run), place))
            line, column = (line + 1, 0) if run == "\n" else (line, column + len(run))

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        # Browsers pass over any <![...>, where older Pythons raise for all but a few.
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1

    def end_paragraph(self) -> None:
        # Links with no words around them are a menu, whatever the page calls them.
        if not self._only_links:
            self.paragraphs.append(Paragraph(self._pieces))
        self._pieces, self._only_links = [], True


def _child(parent: _Element, tag: str, attributes: dict[str, str | None]) -> _Element:
    return _Element(
        tag,
        left_out=parent.left_out
        or tag in _NOT_PROSE
        # An article's own header holds its headline.
        or (tag in ("header", "footer") and not parent.in_article)
        or attributes.get("role") in _NAVIGATION_ROLES
        # As LibreOffice saves a page's header and footer.
        or (tag == "div" and attributes.get("title") in ("header", "footer"))
        or "hidden" in attributes,
        in_link=parent.in_link or (tag == "a" and "href" in attributes),
        in_heading=parent.in_heading or tag in ("h1", "h2", "h3"),
        in_article=parent.in_article or tag in ("article", "main", "section", "blockquote"),
    )

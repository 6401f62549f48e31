"""The tags of site generators, such as Jekyll's {% if %} and Hugo's {{< figure >}}."""

import re
from collections.abc import Iterator

from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import Paragraph, reads_as_prose
from pcl_detect.documents.web.markers import FILLER, Source

# A backtick, a blank line or an end tag shows that the braces are not those of one tag.
_INSIDE = r"(?:(?!\n\s*\n|\{[{%]|</\w+>(?!\}))[^`]){0,2000}?"
_TAG = re.compile(
    r"(?<!`)(?:"
    r"\{%-?\s*(?P<block>comment|highlight)\b(?:(?!\{%-?\s*(?P=block)\b).)*?"
    r"\{%-?\s*end(?P=block)\s*-?%\}"
    rf"|\{{%{_INSIDE}%\}}|\{{\{{{_INSIDE}\}}\}}\}}?|(?P<comment>\{{#\s{_INSIDE}#\}})"
    r")",
    re.DOTALL,
)
_STRING = re.compile(r"\"([^\"]*)\"|'([^']*)'")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")


def without_tags(source: Source, content: Content) -> tuple[str, list[Paragraph]]:
    """The text, as long as before, and the sentences that its tags hand to templates."""
    sentences: list[Paragraph] = []

    def blanked(tag: re.Match[str]) -> str:
        place = source.place(tag.start())
        if tag["block"] or tag["comment"]:
            content.leave_out(place, "a comment" if tag["block"] != "highlight" else "code")
            return re.sub("[^\n]", " ", tag[0])
        if reads_as_prose(tag[0].strip("{}% ")):
            return tag[0]
        content.leave_out(place, "a template's tag")
        sentences.extend(_sentences(tag, source))
        before = tag.string[max(0, tag.start() - 80) : tag.start()].rpartition("\n")[2]
        alone = not before.strip() and _REST_OF_LINE.match(tag.string, tag.end())
        return re.sub("[^\n]", " " if alone else FILLER, tag[0])

    return _TAG.sub(blanked, source.text), sentences


def _sentences(tag: re.Match[str], source: Source) -> Iterator[Paragraph]:
    for string in _STRING.finditer(source.text, *tag.span()):
        if reads_as_prose(text := string[0][1:-1]):
            yield Paragraph(list(source.pieces(text, string.start() + 1)))

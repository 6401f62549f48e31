"""Markdown, with its front matter and the tags of site generators."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pcl_detect.documents.content import Content
from pcl_detect.documents.markdown.as_html import marked_page
from pcl_detect.documents.markdown.front_matter import front_matter
from pcl_detect.documents.paragraphs import Paragraph, Place
from pcl_detect.documents.web.markers import SourceText
from pcl_detect.documents.web.templates import without_tags
from pcl_detect.documents.web.tree import page_paragraphs

# MDX's imports, and the fences around a box in Quarto, Docusaurus and their like.
_MARKUP_LINE = re.compile(
    r"^(?:import .{0,200} from [\"'].*[\"'];?| *:{3,} *+(?:\{[^\"\n]*\}|[\w-]+)?) *$", re.MULTILINE
)
# MDX allows no other kind of comment.
_MDX_COMMENT = re.compile(r"\{/\*[ \n]((?:(?!\{/\*).)*?)\*/\}", re.DOTALL)


def read(content: Content) -> Iterator[Paragraph]:
    source = SourceText(content.text())
    content.check_length(len(source.text))
    content.check_markup(source.text)
    end, values = front_matter(source)
    if end:
        content.leave_out(Place("line", 1), "the keys and one-word values of the front matter")
    for value, is_title in values:
        for paragraph in _paragraphs(value, content):
            yield replace(paragraph, kind="heading") if is_title else paragraph
    yield from _paragraphs(
        SourceText(re.sub("[^\n]", " ", source.text[:end]) + source.text[end:]), content
    )


def _paragraphs(source: SourceText, content: Content) -> Iterator[Paragraph]:
    text, sentences = without_tags(source, content)
    text = _MARKUP_LINE.sub(lambda line: " " * len(line[0]), text)
    text = _MDX_COMMENT.sub(r"<!--\1-->", text)
    page = marked_page(text, source, content)
    return (paragraph for paragraph, _ in page_paragraphs(page, sentences, source, content))

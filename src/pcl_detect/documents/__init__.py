"""Drafts as editors keep them: Word, PDF, web pages, e-mails, slides, subtitles and text.

`search` finds them, and `read_document` gives the paragraphs of one, with an account of all that
is in none of them. docs/documents.md describes the names that this package gives.

A new format is one module with a `read` function, and one entry in `formats.FORMATS`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pcl_detect.documents.content import Unread, decode_text
from pcl_detect.documents.folders import Found, find_documents, search
from pcl_detect.documents.formats import FORMATS, document_format
from pcl_detect.documents.limits import LARGEST_DOCUMENT, MOST_CHARACTERS
from pcl_detect.documents.paragraphs import Kind, Paragraph, Place, text_to_score
from pcl_detect.documents.plain import split_lines, split_text
from pcl_detect.documents.read import Document, parse_document, read_document

if TYPE_CHECKING:
    from pcl_detect.documents.word.comments import Comment, write_with_comments
    from pcl_detect.documents.word.runs import Anchor, WordFile

__all__ = [
    "FORMATS",
    "LARGEST_DOCUMENT",
    "MOST_CHARACTERS",
    "Anchor",
    "Comment",
    "Document",
    "Found",
    "Kind",
    "Paragraph",
    "Place",
    "Unread",
    "WordFile",
    "decode_text",
    "document_format",
    "find_documents",
    "parse_document",
    "read_document",
    "search",
    "split_lines",
    "split_text",
    "text_to_score",
    "write_with_comments",
]

# Imported on first use, so that only a Word file waits for python-docx.
_WORD = {
    "Anchor": "runs",
    "WordFile": "runs",
    "Comment": "comments",
    "write_with_comments": "comments",
}


def __getattr__(name: str) -> object:
    if name in _WORD:
        return getattr(import_module(f"{__name__}.word.{_WORD[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

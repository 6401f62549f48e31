"""Drafts as editors keep them: Word, PDF, HTML, Markdown and plain text.

Finding: `search(path, exclude)` gives a `Found`, with a folder's `documents`, the count of the
other files by suffix in `passed_over`, and the `excluded` and `hidden` paths.

Reading: `read_document` and `parse_document` give a `Document`.

- Each of its `paragraphs` has its `text` as written. Score its `scored_text`, which is as long and
  has spaces for addresses and code, and show `text` at the same offsets. A paragraph without
  `has_prose`, such as "£25", is all spaces there, so a detector gives it no score.
- A paragraph's `kind` is "heading", "quote" or "other", and `Document.without(kinds)` skips some.
- `unread` lists all that is in no paragraph, each with a `place` and a `reason`. Its `prose` is
  true if people may read sentences there, and false if it was left out on purpose. `warnings`
  says the first kind again in sentences.

Bare text: `split_text` gives the start and end of the paragraphs that a .txt file of it would
have, and `text_to_score` gives the `scored_text` of any string.

Comments: `WordFile(name, data)` has a python-docx `document`, and `anchor(paragraph, start, end)`
gives the runs in it that hold a phrase.

A new format is one module with a `read` function, and one entry in `read.FORMATS`.
"""

from typing import TYPE_CHECKING

from pcl_detect.documents.content import Unread
from pcl_detect.documents.folders import Found
from pcl_detect.documents.paragraphs import Kind, Paragraph, Place, text_to_score
from pcl_detect.documents.plain import split_text
from pcl_detect.documents.read import (
    FORMATS,
    Document,
    document_format,
    find_documents,
    parse_document,
    read_document,
    search,
)

if TYPE_CHECKING:
    from pcl_detect.documents.word.runs import Anchor, WordFile

__all__ = [
    "FORMATS",
    "Anchor",
    "Document",
    "Found",
    "Kind",
    "Paragraph",
    "Place",
    "Unread",
    "WordFile",
    "document_format",
    "find_documents",
    "parse_document",
    "read_document",
    "search",
    "split_text",
    "text_to_score",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that only a Word file waits for python-docx.
    if name in ("Anchor", "WordFile"):
        from pcl_detect.documents.word import runs

        return getattr(runs, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

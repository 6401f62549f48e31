"""Drafts as editors keep them: Word, PDF, HTML, Markdown and plain text.

A new format is one module with a `read` function, and one entry in `read.FORMATS`.
"""

from pcl_detect.documents.paragraphs import Paragraph, Place
from pcl_detect.documents.read import (
    FORMATS,
    Document,
    document_format,
    find_documents,
    parse_document,
    read_document,
)

__all__ = [
    "FORMATS",
    "Document",
    "Paragraph",
    "Place",
    "document_format",
    "find_documents",
    "parse_document",
    "read_document",
]

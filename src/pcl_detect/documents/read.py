"""The formats, and finding and opening documents."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from pcl_detect.documents import markdown, pdf, plain, web, word
from pcl_detect.documents.content import Content
from pcl_detect.documents.limits import LARGEST_DOCUMENT
from pcl_detect.documents.paragraphs import Paragraph
from pcl_detect.errors import PclError
from pcl_detect.limits import LONGEST_TEXT


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Content], Iterable[Paragraph]]


FORMATS = {
    "docx": Format((".docx",), word.read),
    "pdf": Format((".pdf",), pdf.read),
    "html": Format((".html", ".htm", ".xhtml"), web.read),
    "markdown": Format((".md", ".markdown"), markdown.read),
    "txt": Format((".txt", ".text"), plain.read),
}
# Drafts with no reader. In a folder they are named, so that nobody takes them for checked.
_OTHER_DRAFTS = (".doc", ".odt", ".pages", ".rtf")


@dataclass(frozen=True)
class Document:
    name: str
    paragraphs: list[Paragraph]
    # Sentences for the user, about what was left out.
    warnings: list[str]


def document_format(path: PurePath) -> str | None:
    """The key in `FORMATS` that the suffix names, if any."""
    suffix = path.suffix.lower()
    return next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)


def find_documents(path: Path) -> list[Path]:
    """A folder's documents at any depth, in order of name. Any other path stands for itself."""
    if not path.is_dir():
        return [path]
    found = []
    for folder, folders, names in os.walk(path, onerror=_refuse_folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # Word keeps a ~$ file beside each open document.
        files = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
        found += [
            file for file in files if document_format(file) or file.suffix.lower() in _OTHER_DRAFTS
        ]
    if not found:
        raise PclError(f"{path} holds no document ({', '.join(FORMATS)}).")
    return sorted(found)


def read_document(path: Path, encoding: str = "utf-8", format: str | None = None) -> Document:
    """Any fault of the file is a PclError that names it, so a caller can go on to the next."""
    if path == Path("-"):
        data = sys.stdin.buffer.read(LARGEST_DOCUMENT + 1)
        return parse_document("standard input", data, encoding, format or "txt")
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_DOCUMENT + 1)
    except FileNotFoundError as error:
        raise PclError(f"{path}: no such file.") from error
    except OSError as error:
        raise PclError(f"{path} cannot be opened: {error.strerror}.") from error
    return parse_document(str(path), data, encoding, format)


def parse_document(
    name: str, data: bytes, encoding: str = "utf-8", format: str | None = None
) -> Document:
    """Without a `format`, the suffix of `name` decides."""
    format = format or document_format(PurePath(name))
    if format not in FORMATS:
        raise PclError(
            f"{name} is not in a format that is read as a document. Save it as one of "
            f"{', '.join(FORMATS)}, or name its format with --input-format."
        )
    if len(data) > LARGEST_DOCUMENT:
        raise PclError(f"{name} is past the limit of {LARGEST_DOCUMENT:,} bytes. Split it.")
    content = Content(name, data, encoding)
    paragraphs, characters = [], 0
    for paragraph in FORMATS[format].read(content):
        if len(paragraph.text) > LONGEST_TEXT:
            raise PclError(
                f"{name}, {paragraph.place}: a paragraph is past the limit of "
                f"{LONGEST_TEXT:,} characters."
            )
        content.check_length(characters := characters + len(paragraph.text))
        if any(map(str.isalpha, paragraph.text)):
            paragraphs.append(paragraph)
    if not paragraphs:
        content.warnings.append(f"{name} has no text to score.")
    return Document(name, paragraphs, content.warnings)


def _refuse_folder(error: OSError) -> None:
    raise PclError(f"{error.filename} cannot be opened: {error.strerror}.") from error

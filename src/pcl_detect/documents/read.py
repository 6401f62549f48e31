"""The formats, and opening a document."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path, PurePath
from typing import NamedTuple

from pcl_detect.core.errors import PclError
from pcl_detect.documents.content import Content, Unread
from pcl_detect.documents.folders import Found, find_files
from pcl_detect.documents.limits import LARGEST_DOCUMENT
from pcl_detect.documents.paragraphs import Kind, Paragraph


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Content], Iterable[Paragraph]]


def _reader(module: str) -> Callable[[Content], Iterable[Paragraph]]:
    """Its libraries are imported when a file needs them, which spares every other command."""
    return lambda content: import_module(f"pcl_detect.documents.{module}").read(content)


FORMATS = {
    "docx": Format((".docx",), _reader("word.read")),
    "pdf": Format((".pdf",), _reader("pdf.read")),
    "html": Format((".html", ".htm", ".xhtml"), _reader("web.read")),
    "markdown": Format((".md", ".markdown", ".mdx", ".qmd", ".rmd"), _reader("markdown.read")),
    "txt": Format((".txt", ".text"), _reader("plain")),
    # Its markup is light enough to be scored along with its words.
    "rst": Format((".rst",), _reader("plain")),
}


@dataclass(frozen=True)
class Document:
    name: str
    paragraphs: list[Paragraph]
    # Sentences for the user: one for each cause of unread prose, and one if there is no text.
    warnings: list[str]
    unread: list[Unread] = field(default_factory=list)

    def without(self, kinds: Collection[Kind]) -> "Document":
        """The paragraphs of these kinds become parts that are left out on purpose."""
        kept = [each for each in self.paragraphs if each.kind not in kinds]
        skipped = [
            Unread(each.place, f"a skipped {each.kind}", prose=False)
            for each in self.paragraphs
            if each.kind in kinds
        ]
        return replace(self, paragraphs=kept, unread=sorted([*self.unread, *skipped]))


def document_format(path: PurePath) -> str | None:
    """The key in `FORMATS` that the suffix names, if any."""
    suffix = path.suffix.lower()
    return next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)


def find_documents(path: Path) -> list[Path]:
    """A folder's documents at any depth, in order of name. Any other path stands for itself."""
    return search(path).documents


def search(path: Path, exclude: Sequence[str] = ()) -> Found:
    """As `find_documents`, but for the paths that a .gitignore of `exclude` would leave out."""
    found = find_files(path, exclude, lambda file: document_format(file) is not None)
    if not found.documents and not found.excluded:
        others = ", ".join(sorted(found.passed_over))
        only = f" Its files are of other kinds: {others}." if others else ""
        raise PclError(f"{path} holds no document ({', '.join(FORMATS)}).{only}")
    return found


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
        if paragraph.text:
            content.check_paragraph(len(paragraph.text), paragraph.place)
            content.check_length(characters := characters + len(paragraph.text))
            paragraphs.append(paragraph)
    unread = sorted(set(content.unread))
    content.warnings.extend(_warnings(name, unread))
    if not any(paragraph.has_prose for paragraph in paragraphs):
        content.warnings.append(f"{name} has no text to score.")
    return Document(name, paragraphs, content.warnings, unread)


def _warnings(name: str, unread: list[Unread]) -> Iterator[str]:
    numbers: dict[tuple[str, str], list[int]] = {}
    for place, reason, prose in unread:
        if prose:
            numbers.setdefault((reason, place.unit), []).append(place.number)
    for (reason, unit), found in numbers.items():
        listed = ", ".join(map(str, dict.fromkeys(found)))
        yield f"{name} has {reason}. These {unit}s, or parts of them, were not read: {listed}."

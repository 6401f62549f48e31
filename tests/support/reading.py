"""For the tests of the document readers."""

import re
from pathlib import Path

from pcl_detect.documents import parse_document

SAVED = Path(__file__).parents[1] / "documents/saved"
SENTENCE = "Our kindness is all that these unlucky folk have left."


def parsed(name, source):
    return parse_document(name, source if isinstance(source, bytes) else source.encode())


def texts(document):
    return [paragraph.text for paragraph in document.paragraphs]


def placed(document):
    return [(str(each.place), each.kind, each.text) for each in document.paragraphs]


def scored(document):
    """What a detector is given, without the blanks."""
    return [" ".join(each.scored_text.split()) for each in document.paragraphs if each.has_prose]


def left_out(document):
    return [str(each) for each in document.left_out]


def unread_prose(document):
    return [str(each) for each in document.unread_prose]


def assert_placed(document, source):
    """Each word starts at its place in the file, unless an escape stands for its first letter."""
    lines = source.split("\n")
    for paragraph in document.paragraphs:
        for word in re.finditer(r"[A-Za-z]+", paragraph.text):
            _, line, column = paragraph.place_at(word.start())
            typed = re.match(r"[A-Za-z]*", lines[line - 1][column - 1 :])[0]
            assert typed and (word[0].startswith(typed) or typed.startswith(word[0])), word[0]

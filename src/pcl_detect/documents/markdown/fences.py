"""Fenced blocks. Most hold code, but some are notes, and some were never meant to go on."""

import re

from markdown_it.token import Token

# The boxes of MyST, Obsidian and their like, whose text is Markdown.
_NOTE = re.compile(
    r"\s*(?:\{|ad-)?(?:admonition|attention|callout|card|caution|danger|dropdown|epigraph|error"
    r"|figure|grid[\w-]*|hint|important|info|margin|note|quote|seealso|sidebar|tab-[\w-]+|tip"
    r"|topic|warning)\}?(?!\S)",
    re.IGNORECASE,
)
_NO_LANGUAGE = re.compile(
    r"\s*(?:(?:none|plain|plaintext|text|txt|\{[\w-]{4,}\}.*)\s*)?", re.IGNORECASE
)


def is_note(token: Token) -> bool:
    return token.type == "fence" and bool(_NOTE.match(token.info))


def names_no_language(fence: Token) -> bool:
    """Such a block is code or prose by its wording, as an indented one is."""
    return bool(_NO_LANGUAGE.fullmatch(fence.info))


def is_closed(fence: Token) -> bool:
    first, end = fence.map or (0, 0)
    lines = fence.content.count("\n") + (fence.content[-1:] not in ("", "\n"))
    return end - first == lines + 2


def with_notes_opened(text: str, notes: list[Token]) -> str:
    """As long as `text`. A note's first fence becomes the mark of a heading, for its title."""
    lines = text.split("\n")
    for note in notes:
        first, end = note.map or (0, 0)
        opening = note.markup + next(_NOTE.finditer(note.info))[0]
        lines[first] = lines[first].replace(opening, "#".ljust(len(opening)), 1)
        if is_closed(note):
            lines[end - 1] = lines[end - 1].replace(note.markup[0], " ")
    return "\n".join(lines)

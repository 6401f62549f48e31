"""The commands' messages, for people who cannot give a flag to the running server."""

import re

_FLAG = re.compile(r" `?--[a-z]")
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z`-])")


def without_flags(message: str) -> str:
    """A remedy that needs a flag goes, be it a sentence or what follows ", or". Others stay."""
    # The first sentence gives the cause, and a file's name that may look like anything.
    cause, *remedies = _SENTENCE_BREAK.split(message)
    kept = [each for each in map(_without_last_choice, remedies) if not _FLAG.search(f" {each}")]
    return " ".join([_without_last_choice(cause), *kept])


def _without_last_choice(sentence: str) -> str:
    first, _, last = sentence.rpartition(", or ")
    return f"{first}." if first and _FLAG.search(f" {last}") else sentence

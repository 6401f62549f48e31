"""A paragraph's prose, and the way back from any of its characters to a place in the file."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

Unit = Literal["line", "page", "paragraph", "footnote", "endnote"]

# The mark of a list item where it is part of the text. Word's bullets are private-use characters.
BULLET = re.compile(
    r"\s*(?:[\u2022\u2023\u25a0-\u25ff\u27a2\ue000-\uf8ff]\s*|(?:[-*+]|\(?\d{1,2}[.)]|\(?[a-z]\))\s+)"
)
_ADDRESS = re.compile(
    r"\b(?:(?:https?|ftp)://|www\.|mailto:)[^\s\u2014]*[\w/=]"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    re.IGNORECASE,
)


class Place(NamedTuple):
    """Counted from 1. Where the unit is not a line, the column counts along the paragraph."""

    unit: Unit
    number: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.unit} {self.number}"


class Piece(NamedTuple):
    """Characters that stand side by side in the file, from `place` on."""

    text: str
    place: Place


def without_addresses(text: str) -> str:
    """Web and email addresses become as many spaces, so that every offset still holds."""
    return _ADDRESS.sub(lambda address: " " * len(address[0]), text)


@dataclass(frozen=True)
class Paragraph:
    pieces: Sequence[Piece]

    @cached_property
    def text(self) -> str:
        """What is scored: the words but for addresses, with one space between them."""
        return " ".join(self._prose().split())

    @property
    def place(self) -> Place:
        return self.place_at(0)

    def place_at(self, offset: int) -> Place:
        """Where `text[offset]` stands in the file."""
        word = self.text.count(" ", 0, offset)
        position = self._word_starts[word] + offset - (self.text.rfind(" ", 0, offset) + 1)
        starts = [0, *accumulate(len(piece.text) for piece in self.pieces[:-1])]
        index = bisect_right(starts, position) - 1
        unit, number, column = self.pieces[index].place
        return Place(unit, number, column + position - starts[index])

    @property
    def _word_starts(self) -> list[int]:
        return [word.start() for word in re.finditer(r"\S+", self._prose())]

    def _prose(self) -> str:
        return without_addresses("".join(piece.text for piece in self.pieces))

"""Recognising a cell after it has been saved again.

Users keep labelled files whose keys hold these digests, so the digests must not change.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from pcl_detect.tables.flags import plain_number
from pcl_detect.tables.table import cell_text
from pcl_detect.tables.write import without_apostrophe

# Normalising a pile of accents takes quadratic time, so only its first 30 count.
_PILE = re.compile(r"([^\w\s]{30})[^\w\s]+")


@lru_cache(maxsize=10_000)
def tidy(name: str) -> str:
    """A name without what saving may add: spaces, the apostrophe before a formula, and 2019.0."""
    return plain_number(_plain(name))


def article_digest(cell: str) -> int:
    """0 where the row names no article."""
    return _digest(name, 8) if (name := tidy(cell)) else 0


def text_digest(cell: object) -> int:
    return _digest(_plain(cell_text(cell)), 8)


def cells_digest(cells: Iterable[object]) -> int:
    """Exact, to tell apart rows that have the same text."""
    return _digest("\0".join(map(cell_text, cells)), 4)


def _plain(text: str) -> str:
    text = without_apostrophe(text.lstrip())
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _PILE.sub(r"\1", text))
    return " ".join(text.split())


def _digest(text: str, size: int) -> int:
    content = text.encode(errors="backslashreplace")
    return int.from_bytes(blake2b(content, digest_size=size).digest())

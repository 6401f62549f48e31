"""One spelling for the corpus's pre-tokenised text and for text as people type it.

Stored detectors were trained on this spelling, so a change to it needs a new detector format.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import cycle

Span = tuple[int, int]
_Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u02bc`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2014\u2015", "--")
    | dict.fromkeys("\u2010\u2011\u2013", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    # Half of an emoji, left by a program that cut the text short. Tokenizers refuse it.
    | dict.fromkeys(map(chr, range(0xD800, 0xE000)), "\ufffd")
)
_ENTITY = re.compile(r"&(?:amp;)*([A-Za-z]{2,8}|#\d{1,7}|#x[0-9A-Fa-f]{1,6}) ?;")
# Accents past the 30 that Unicode allows one letter are dropped: sorting them takes quadratic time.
_TYPESET = re.compile(r"([A-Za-z]?[^\x00-\x5f\x61-\x7f][\u0300-\u036f]{0,30})[\u0300-\u036f]*")
_GAP = re.compile(r"(?:[\s\x00-\x1f]|<h>){2,}|<h>|[^\S ]|[\x00-\x1f]")
_SPLIT_WORD = re.compile(
    r"(?<=\w) (?=n't\b)|(?<=\S) (?='(?:s|re|m|ve|d|ll)\b)"
    r"|(?<=\bcan) (?=not\b)|(?<=\bgon|\bwan) (?=na\b)|(?<=\bgot) (?=ta\b)",
    re.IGNORECASE,
)
_LOOSE_MARK = re.compile(r"--+|(?:(?<!\w)'|'(?!\w))(?!(?i:s|re|m|ve|d|ll)\b)")
_DOUBLE_QUOTE = re.compile(r' ?" ?')
_SPACES = re.compile(r" {2,}")
_NEEDLESS_SPACE = re.compile(r"^ | $| (?=[,;:!?)\]%]|\.(?!\w))|(?<=[(\[$]) ")


def _rules() -> Iterator[_Rule]:
    yield _ENTITY, lambda found: html.unescape(f"&{found[1]};")
    yield _TYPESET, lambda found: unicodedata.normalize("NFKC", found[1]).translate(_TYPOGRAPHY)
    yield _GAP, lambda _: " "
    yield _SPLIT_WORD, lambda _: ""
    # The corpus does not show which way a quote faces. Single ones stand apart (they may be
    # possessives) and double ones open and close in turn, however they were typed.
    yield _LOOSE_MARK, lambda found: f" {found[0]} "
    quotes = cycle([' "', '" '])
    yield _DOUBLE_QUOTE, lambda _: next(quotes)
    yield _SPACES, lambda _: " "
    yield _NEEDLESS_SPACE, lambda _: ""


def normalise(text: str) -> str:
    """Rewrite `text` so that `do n't` and `don't`, or `a , b` and `a, b`, come out alike."""
    for pattern, replace in _rules():
        text = pattern.sub(replace, text)
    return text


def origins(text: str) -> list[int]:
    """For each character of `normalise(text)`, the position in `text` that it came from."""
    positions = list(range(len(text)))
    for pattern, replace in _rules():
        pieces: list[str] = []
        moved: list[int] = []
        done = 0
        for found in pattern.finditer(text):
            new = replace(found)
            pieces += [text[done : found.start()], new]
            moved += positions[done : found.start()]
            moved += [positions[min(found.start() + i, found.end() - 1)] for i in range(len(new))]
            done = found.end()
        text, positions = "".join(pieces) + text[done:], moved + positions[done:]
    return positions

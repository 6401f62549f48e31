"""Cutting texts, or pairs of them, to what fits a window of tokens."""

from collections.abc import Sequence
from typing import Any

_ROWS_AT_ONCE = 1024


def truncated(tokenizer: Any, sides: Sequence[list[str]], max_tokens: int) -> list[list[str]]:
    """One list of texts, or two. The longer of a pair is cut first, so both keep a part."""
    kept: list[list[str]] = [[] for _ in sides]
    for start in range(0, len(sides[0]), _ROWS_AT_ONCE):
        chunks = [side[start : start + _ROWS_AT_ONCE] for side in sides]
        encoded = tokenizer(*chunks, truncation="longest_first", max_length=max_tokens)
        for row, window in enumerate(encoded.encodings):
            # Later tokens overwrite earlier ones, which leaves each side's last.
            ends = dict(zip(window.sequence_ids, window.offsets, strict=True))
            for side, chunk in enumerate(chunks):
                kept[side].append(chunk[row][: ends.get(side, (0, 0))[1]])
    return kept

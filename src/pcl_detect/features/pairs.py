"""Tokenized (keyword, paragraph) pairs. A long paragraph becomes overlapping windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from pcl_detect.features.tokens import TOKENS_FILE, Indices, Tokens

_WINDOWS_FILE = "windows.safetensors"
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Pairs:
    tokens: Tokens
    # For each window, the paragraph that it is part of. Ascending.
    rows: NDArray[np.int32]
    # For each token, its characters in the paragraph; (0, 0) for keyword and control tokens.
    offsets: NDArray[np.int32]

    def first_windows(self, rows: Indices) -> NDArray[np.intp]:
        return np.searchsorted(self.rows, np.asarray(rows))

    def windows(self, rows: Indices) -> NDArray[np.intp]:
        """Every window of these paragraphs, in the corpus's order."""
        return np.flatnonzero(np.isin(self.rows, rows))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One table's paragraphs after another's."""
        firsts = np.cumsum([0, *(part.rows[-1] + 1 for part in parts)], dtype=np.int32)
        fields = zip(
            *((p.tokens.ids, p.tokens.types, p.tokens.lengths) for p in parts), strict=True
        )
        return cls(
            Tokens(*map(np.concatenate, fields)),
            np.concatenate([part.rows + first for part, first in zip(parts, firsts, strict=False)]),
            np.concatenate([part.offsets for part in parts]),
        )

    def save(self, folder: Path) -> None:
        self.tokens.save(folder / TOKENS_FILE)
        (folder / _WINDOWS_FILE).write_bytes(save({"rows": self.rows, "offsets": self.offsets}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Tokens.load(folder / TOKENS_FILE), **load_file(folder / _WINDOWS_FILE))


def contexts_of(corpus: pd.DataFrame, wanted: bool) -> list[str] | None:
    return corpus["context"].tolist() if wanted and corpus["context"].ne("").any() else None


def tokenize_pairs(
    tokenizer: Any, texts: Sequence[str], contexts: Sequence[str] | None, max_tokens: int
) -> Pairs:
    """Without `contexts`, each paragraph is a single sequence."""
    ids, types, offsets, rows = [], [], [], []
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        sides = [list(texts[chunk])]
        if contexts is not None:
            sides.insert(0, _shortened(tokenizer, list(contexts[chunk]), max_tokens // 3))
        encoded = tokenizer(
            *sides,
            truncation="only_first" if contexts is None else "only_second",
            max_length=max_tokens,
            stride=max_tokens // 4,
            return_overflowing_tokens=True,
        )
        rows += [start + row for row in encoded["overflow_to_sample_mapping"]]
        has_types = "token_type_ids" in encoded
        for window in encoded.encodings:
            in_text = np.array([side == len(sides) - 1 for side in window.sequence_ids])
            ids.append(np.array(window.ids, np.int32))
            types.append(np.array(window.type_ids, np.int32) * has_types)
            offsets.append(np.array(window.offsets, np.int32) * in_text[:, None])
    lengths = np.array([len(window) for window in ids], np.int32)
    tokens = Tokens(np.concatenate(ids), np.concatenate(types), lengths)
    return Pairs(tokens, np.array(rows, np.int32), np.concatenate(offsets))


def _shortened(tokenizer: Any, contexts: list[str], limit: int) -> list[str]:
    """A context is repeated in every window, so it must leave room for the paragraph."""
    encodings = tokenizer(contexts, add_special_tokens=False).encodings
    return [
        context[: encoding.offsets[limit][0]].rstrip() if len(encoding) > limit else context
        for context, encoding in zip(contexts, encodings, strict=True)
    ]

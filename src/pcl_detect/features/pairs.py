"""Tokenized (keyword, paragraph) pairs. A long paragraph becomes overlapping windows.

Where sentences are read alone, a paragraph has a window or more for each of its passages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors.numpy import load_file, save
from tokenizers import Encoding, Tokenizer

from pcl_detect.features.sentences import Passage, list_passages, to_sentence_case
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
    # For each window, the characters of its sentence, if sentences are read alone.
    sentences: NDArray[np.int32] | None = None

    def first_windows(self, rows: Indices) -> NDArray[np.intp]:
        return np.searchsorted(self.rows, np.asarray(rows))

    def windows(self, rows: Indices) -> NDArray[np.intp]:
        """Return the numbers of these paragraphs' sequences, in the corpus's order."""
        return np.flatnonzero(np.isin(self.rows, rows))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Return one table that holds each part's paragraphs after those of the part before."""
        firsts = np.cumsum([0, *(part.rows[-1] + 1 for part in parts)], dtype=np.int32)
        fields = zip(
            *((p.tokens.ids, p.tokens.types, p.tokens.lengths) for p in parts), strict=True
        )
        sentences = [part.sentences for part in parts if part.sentences is not None]
        return cls(
            Tokens(*map(np.concatenate, fields)),
            np.concatenate([part.rows + first for part, first in zip(parts, firsts, strict=False)]),
            np.concatenate([part.offsets for part in parts]),
            np.concatenate(sentences) if sentences else None,
        )

    def save(self, folder: Path) -> None:
        self.tokens.save(folder / TOKENS_FILE)
        arrays = {"rows": self.rows, "offsets": self.offsets}
        if self.sentences is not None:
            arrays["sentences"] = self.sentences
        (folder / _WINDOWS_FILE).write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Tokens.load(folder / TOKENS_FILE), **load_file(folder / _WINDOWS_FILE))


class InputSettings(BaseModel, frozen=True):
    """What a stored model reads. Each kind of model adds its own settings to these."""

    # Whether a paragraph's keyword is put before it.
    keyword: bool
    max_tokens: int


@dataclass(frozen=True)
class Pairing:
    """How an encoder's text becomes tokens, in training and in scoring alike."""

    tokenizer: Tokenizer
    max_tokens: int
    keyword: bool
    sentences: bool = False
    # A tokenizer's file can give types to a model that was trained without them.
    types: bool = True

    @classmethod
    def of(cls, tokenizer: Any, max_tokens: int, keyword: bool, sentences: bool = False) -> Self:
        """Return the pairing for a tokenizer of transformers."""
        types = "token_type_ids" in tokenizer.model_input_names
        return cls(tokenizer.backend_tokenizer, max_tokens, keyword, sentences, types)

    def pairs(self, texts: Sequence[str], contexts: Sequence[str]) -> Pairs:
        """Return the tokens of normalised texts. Those read by sentence may keep their lines."""
        passages = [
            (row, passage)
            for row, text in enumerate(texts)
            for passage in (
                list_passages(text) if self.sentences else [Passage(0, len(text), (0, len(text)))]
            )
        ]
        return self.tokenize(passages, texts, contexts)

    def tokenize(
        self, passages: Sequence[tuple[int, Passage]], texts: Sequence[str], contexts: Sequence[str]
    ) -> Pairs:
        """Return the tokens of these passages, each of which follows the number of its text."""
        ids, types, offsets, rows, sentences = [], [], [], [], []
        for first in range(0, len(passages), _ROWS_AT_ONCE):
            chunk = passages[first : first + _ROWS_AT_ONCE]
            parts = [texts[row][passage.start : passage.end] for row, passage in chunk]
            if self.sentences:
                parts = list(map(to_sentence_case, parts))
            keywords = [contexts[row] for row, _ in chunk] if self.keyword else []
            for number, window in self._windows(parts, keywords):
                row, passage = chunk[number]
                # A decoder's tokenizer adds no control token, and a network needs one at least.
                window.pad(1)
                in_text = np.array([side == int(self.keyword) for side in window.sequence_ids])
                rows.append(row)
                sentences.append(passage.sentence)
                ids.append(np.array(window.ids, np.int32))
                types.append(np.array(window.type_ids, np.int32) * self.types)
                in_paragraph = np.array(window.offsets, np.int32) + passage.start
                offsets.append(in_paragraph * in_text[:, None])
        lengths = np.array([len(window) for window in ids], np.int32)
        return Pairs(
            Tokens(np.concatenate(ids), np.concatenate(types), lengths),
            np.array(rows, np.int32),
            np.concatenate(offsets),
            np.array(sentences, np.int32) if self.sentences else None,
        )

    def _windows(self, texts: Sequence[str], keywords: list[str]) -> Iterator[tuple[int, Encoding]]:
        """Yield each window of tokens, with the number of its text."""
        tokenizer, limit = self.tokenizer, self.max_tokens
        # Otherwise "[SEP]" in a user's text becomes a control token.
        tokenizer.encode_special_tokens = True
        tokenizer.no_padding()
        tokenizer.no_truncation()
        given = list(zip(self._shorten(keywords), texts, strict=True)) if keywords else texts
        strategy = "only_second" if keywords else "only_first"
        tokenizer.enable_truncation(limit, stride=limit // 4, strategy=strategy)
        encodings = tokenizer.encode_batch(list(given))
        # The setting would be saved with the tokenizer.
        tokenizer.no_truncation()
        for number, first in enumerate(encodings):
            yield from ((number, window) for window in (first, *first.overflowing))

    def _shorten(self, contexts: list[str]) -> list[str]:
        """Return the contexts cut short, as each is repeated in every window of its paragraph."""
        limit = self.max_tokens // 3
        encodings = self.tokenizer.encode_batch(contexts, add_special_tokens=False)
        return [
            context[: encoding.offsets[limit][0]].rstrip() if len(encoding) > limit else context
            for context, encoding in zip(contexts, encodings, strict=True)
        ]


def tokenize_pairs(
    tokenizer: Any,
    texts: Sequence[str],
    contexts: Sequence[str] | None,
    max_tokens: int,
    sentences: bool = False,
) -> Pairs:
    """Return the tokens from a tokenizer of transformers. `contexts` may be None."""
    pairing = Pairing.of(tokenizer, max_tokens, contexts is not None, sentences)
    return pairing.pairs(texts, contexts or [])

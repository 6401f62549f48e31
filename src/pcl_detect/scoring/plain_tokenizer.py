"""As much of a transformers tokenizer as `tokenize_pairs` calls, without importing torch."""

from dataclasses import dataclass
from typing import Any

from tokenizers import Encoding, Tokenizer


class Encoded(dict[str, Any]):
    encodings: list[Encoding]


@dataclass(frozen=True)
class PlainTokenizer:
    backend: Tokenizer

    def __call__(
        self,
        *sides: list[str],
        add_special_tokens: bool = True,
        truncation: str | None = None,
        max_length: int = 0,
        stride: int = 0,
        return_overflowing_tokens: bool = True,
    ) -> Encoded:
        backend = self.backend
        # Otherwise "[SEP]" in a user's text becomes a control token.
        backend.encode_special_tokens = True
        backend.no_padding()
        backend.no_truncation()
        if truncation:
            backend.enable_truncation(max_length, stride=stride, strategy=truncation)
        rows = sides[0] if len(sides) == 1 else list(zip(*sides, strict=True))
        windows = [
            (row, window)
            for row, first in enumerate(backend.encode_batch(rows, False, add_special_tokens))
            for window in (first, *(first.overflowing if return_overflowing_tokens else ()))
        ]
        encoded = Encoded(overflow_to_sample_mapping=[row for row, _ in windows])
        encoded.encodings = [window for _, window in windows]
        encoded["token_type_ids"] = [window.type_ids for window in encoded.encodings]
        return encoded

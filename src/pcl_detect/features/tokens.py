"""Token ids of many sequences, end to end with no padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

Indices = Sequence[int] | NDArray[np.integer]

TOKENS_FILE = "tokens.safetensors"

# Enough rows for efficient matrix products, few enough to stay near the processor's cache.
BATCH_TOKENS = 1280


@dataclass(frozen=True)
class Tokens:
    ids: NDArray[np.int32]
    types: NDArray[np.int32]
    lengths: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each sequence begins, and last where the final one ends."""
        return np.concatenate([[0], np.cumsum(self.lengths, dtype=np.int64)])

    def places(self, sequences: Indices) -> NDArray[np.int64]:
        """The positions of these sequences' tokens."""
        return np.concatenate([np.arange(self.starts[i], self.starts[i + 1]) for i in sequences])

    def take(self, sequences: Indices) -> "Tokens":
        places = self.places(sequences)
        return Tokens(self.ids[places], self.types[places], self.lengths[np.asarray(sequences)])

    def batches(self, sequences: Indices) -> Iterator[list[int]]:
        """These sequences in order, about `BATCH_TOKENS` tokens at a time."""
        batch: list[int] = []
        size = 0
        for sequence in sequences:
            if batch and size + self.lengths[sequence] > BATCH_TOKENS:
                yield batch
                batch, size = [], 0
            batch.append(int(sequence))
            size += int(self.lengths[sequence])
        if batch:
            yield batch

    def save(self, path: Path) -> None:
        path.write_bytes(save({"ids": self.ids, "types": self.types, "lengths": self.lengths}))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_file(path))

"""Token states on disk: float16, a file for each few hundred sequences, with no padding."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pcl_detect.features.tokens import Indices, Tokens

SHARD_SEQUENCES = 256

States = NDArray[np.float16]


def shard_path(folder: Path, first_sequence: int) -> Path:
    return folder / f"{first_sequence:09d}.f16"


def width_of(folder: Path, tokens: Tokens) -> int:
    count = int(tokens.lengths[:SHARD_SEQUENCES].sum())
    return shard_path(folder, 0).stat().st_size // (count * np.float16().itemsize)


def read_shards(folder: Path, tokens: Tokens, sequences: Indices, width: int) -> States:
    """Read only these sequences. Unlike a memory map, this leaves nothing resident."""
    states = np.empty((int(tokens.lengths[np.asarray(sequences)].sum()), width), np.float16)
    done = 0
    for sequence in map(int, sequences):
        first, length = sequence - sequence % SHARD_SEQUENCES, int(tokens.lengths[sequence])
        with shard_path(folder, first).open("rb", buffering=0) as shard:
            shard.seek(int(tokens.starts[sequence] - tokens.starts[first]) * states.strides[0])
            if shard.readinto(states[done : done + length].data) != length * states.strides[0]:
                raise OSError(f"{shard.name} is cut short")
        done += length
    return states

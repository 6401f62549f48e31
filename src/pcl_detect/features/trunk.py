"""The frozen lower layers' token states: computed once, stored as float16, read as needed."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModel

from pcl_detect.checkpoints import fingerprint, resumable
from pcl_detect.devices import has_bfloat16
from pcl_detect.features.hub import load_model
from pcl_detect.features.layers import embed, layers_of
from pcl_detect.features.tokens import TOKENS_FILE, Indices, Tokens
from pcl_detect.files import whole
from pcl_detect.params import Encoder

SHARD_SEQUENCES = 256
_FEATURES = Path(__file__).parent
_CODE = [
    *(_FEATURES / f"{module}.py" for module in ("trunk", "layers", "kernels", "tokens")),
    _FEATURES / "families",
]


def mixed_precision(encoder: Encoder, device: torch.device) -> torch.autocast:
    """bfloat16, if the encoder asks for it and the device gains by it."""
    return torch.autocast(device.type, torch.bfloat16, encoder.bfloat16 and has_bfloat16(device))


def trunk_key(encoder: Encoder, pairs: Path, device: torch.device) -> str:
    """What the states depend on. A local encoder counts by its files, since it has no revision."""
    rounded = encoder.bfloat16 and has_bfloat16(device)
    settings = [encoder.name, encoder.revision, encoder.frozen_layers, device.type, rounded]
    return fingerprint(settings, [pairs / TOKENS_FILE, Path(encoder.name), *_CODE])


@torch.no_grad()
def trunk_states(model: Any, tokens: Tokens, frozen_layers: int) -> Tensor:
    states, lengths = embed(model, tokens), tokens.lengths.tolist()
    for layer in layers_of(model)[:frozen_layers]:
        states = layer(states, lengths)
    return states.half()


def build_trunk(
    encoder: Encoder, pairs: Path, target: Path, checkpoints: Path, device: torch.device
) -> None:
    """Encode the token ids in `pairs`, going on from an interrupted run of the same work."""
    model = load_model(AutoModel, encoder.name, encoder.revision, new=("pooler",)).to(device)
    with resumable(checkpoints, "encode", trunk_key(encoder, pairs, device)) as shards:
        with mixed_precision(encoder, device):
            encode(model, Tokens.load(pairs / TOKENS_FILE), encoder.frozen_layers, shards)
        with whole(target) as draft:
            shutil.move(shards, draft)


def encode(model: Any, tokens: Tokens, frozen_layers: int, folder: Path) -> None:
    """Write the shards that `folder` does not hold yet."""
    model.eval()
    missing = [
        range(start, min(start + SHARD_SEQUENCES, len(tokens)))
        for start in range(0, len(tokens), SHARD_SEQUENCES)
        if not _shard_path(folder, start).exists()
    ]
    total = len(tokens.ids)
    done = total - sum(int(tokens.lengths[shard.start : shard.stop].sum()) for shard in missing)
    with tqdm(
        desc="Encoding", total=total, initial=done, unit="token", smoothing=0.02, mininterval=2
    ) as progress:
        for shard in missing:
            states = []
            for batch in tokens.batches(shard):
                states.append(trunk_states(model, tokens.take(batch), frozen_layers).cpu().numpy())
                progress.update(len(states[-1]))
            with whole(_shard_path(folder, shard.start)) as draft:
                draft.write_bytes(np.concatenate(states).tobytes())


def read_states(folder: Path, tokens: Tokens, sequences: Indices, width: int) -> Tensor:
    """Read only these sequences. Unlike a memory map, this leaves nothing resident."""
    states = []
    for sequence in sequences:
        first = sequence - sequence % SHARD_SEQUENCES
        skipped = int(tokens.starts[sequence] - tokens.starts[first])
        states.append(
            np.fromfile(
                _shard_path(folder, int(first)),
                np.float16,
                count=int(tokens.lengths[sequence]) * width,
                offset=skipped * width * np.float16().itemsize,
            )
        )
    return torch.from_numpy(np.concatenate(states).reshape(-1, width))


def _shard_path(folder: Path, first_sequence: int) -> Path:
    return folder / f"{first_sequence:09d}.f16"

"""A small token head that marks the patronizing phrases of a paragraph, and their categories."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor, nn

from pcl_detect.core.labels import CATEGORIES

HIGHLIGHTER_FILE = "highlighter.safetensors"
HIDDEN = 64


class Highlighter(nn.Module):
    """Gold spans are whole clauses, so a recurrent layer lets neighbouring tokens agree."""

    threshold: Tensor

    def __init__(self, width: int, categories: bool = False) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, HIDDEN))
        self.neighbours = nn.GRU(HIDDEN, HIDDEN, bidirectional=True)
        self.score = nn.Linear(2 * HIDDEN, 1)
        self.categories = nn.Linear(2 * HIDDEN, len(CATEGORIES)) if categories else None
        self.register_buffer("threshold", torch.tensor(0.5))

    def label_logits(self, states: Tensor, lengths: list[int]) -> Tensor:
        """[tokens, labels]: PCL, then the categories if it has learnt them."""
        rnn = nn.utils.rnn
        packed = rnn.pack_sequence(self.narrow(states).split(lengths), enforce_sorted=False)
        read = torch.cat(rnn.unpack_sequence(self.neighbours(packed)[0]))
        return torch.cat([head(read) for head in (self.score, self.categories) if head], dim=1)

    @torch.no_grad()
    def chances(self, states: Tensor, lengths: list[int]) -> NDArray[np.float32]:
        self.eval()
        with torch.autocast("cpu", enabled=False):
            return self.label_logits(states.cpu().float(), lengths).sigmoid().numpy()

    def save(self, folder: Path) -> None:
        (folder / HIGHLIGHTER_FILE).write_bytes(save(self.state_dict()))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if not (folder / HIGHLIGHTER_FILE).exists():
            return None
        weights = load_file(folder / HIGHLIGHTER_FILE)
        highlighter = cls(weights["narrow.1.weight"].shape[1], "categories.weight" in weights)
        highlighter.load_state_dict(weights)
        return highlighter

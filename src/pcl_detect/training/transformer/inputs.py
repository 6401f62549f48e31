"""Running a network over tokenized paragraphs, from cached trunk states where there are any."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pcl_detect.core.progress import progress_bar
from pcl_detect.features.pairs import Pairs
from pcl_detect.features.tokens import Indices, Tokens
from pcl_detect.features.trunk import read_states
from pcl_detect.models.network import Network


@dataclass(frozen=True)
class Inputs:
    pairs: Pairs
    trunk_folder: Path | None = None

    def batch(self, network: Network, windows: Indices) -> tuple[Tokens, Tensor | None]:
        tokens = self.pairs.tokens
        if not (self.trunk_folder and network.frozen_layers):
            return tokens.take(windows), None
        width = network.model.config.hidden_size
        return tokens.take(windows), read_states(self.trunk_folder, tokens, windows, width)

    def through(
        self, network: Network, step: Callable[[Tokens, Tensor | None], Tensor], rows: Indices
    ) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of these paragraphs' windows, each with what `step` makes of it."""
        network.model.eval()
        windows = self.pairs.windows(rows)
        with progress_bar(
            None, "Scoring", total=len(windows), unit="row", delay=10, leave=False
        ) as bar:
            for batch in self.pairs.tokens.batches(windows):
                with torch.no_grad():
                    result = step(*self.batch(network, batch))
                yield batch, result.cpu()
                bar.update(len(batch))

    def logits(self, network: Network, rows: Indices) -> NDArray[np.float64]:
        """[rows, labels]. A paragraph of several windows gets the highest score among them."""
        highest = np.full((self.pairs.rows[-1] + 1, network.model.config.num_labels), -np.inf)
        for windows, logits in self.through(network, network.logits, rows):
            np.maximum.at(highest, self.pairs.rows[windows], logits.numpy())
        return highest.take(rows, axis=0)


@dataclass(frozen=True)
class JoinedInputs(Inputs):
    """Several tables' inputs as one. Each keeps its own trunk."""

    parts: tuple[Inputs, ...] = ()

    @classmethod
    def of(cls, parts: list[Inputs]) -> "JoinedInputs":
        return cls(Pairs.joined([part.pairs for part in parts]), None, tuple(parts))

    def batch(self, network: Network, windows: Indices) -> tuple[Tokens, Tensor | None]:
        firsts = np.cumsum([0, *(len(part.pairs.tokens) for part in self.parts)])
        owners = np.searchsorted(firsts, np.asarray(windows), side="right") - 1
        trunks = [
            self.parts[owner].batch(network, [window - firsts[owner]])[1]
            for window, owner in zip(windows, owners, strict=True)
        ]
        # Under bfloat16 autocast, a CPU refuses to join float16 tensors.
        states = [trunk.float() for trunk in trunks if trunk is not None]
        return self.pairs.tokens.take(windows), torch.cat(states) if states else None

"""Several views' features read as one corpus, with no trunk copied or encoded again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from pcl_detect.features.pairs import Pairs
from pcl_detect.features.tokens import Indices, Tokens
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.network import Network

# By view: the folders of its pairs and of its trunk.
Folders = dict[str, tuple[Path, Path]]


@dataclass(frozen=True, kw_only=True)
class Joined(Inputs):
    views: list[Inputs]
    first_rows: dict[str, int]
    window_starts: NDArray[np.int64]

    @classmethod
    def of(cls, folders: Folders) -> Self:
        views = [Inputs.load(*pair) for pair in folders.values()]
        each = [view.pairs for view in views]
        firsts = np.cumsum([0, *(pairs.rows[-1] + 1 for pairs in each[:-1])]).tolist()
        tokens = Tokens(
            np.concatenate([pairs.tokens.ids for pairs in each]),
            np.concatenate([pairs.tokens.types for pairs in each]),
            np.concatenate([pairs.tokens.lengths for pairs in each]),
        )
        rows = [pairs.rows + first for pairs, first in zip(each, firsts, strict=True)]
        return cls(
            Pairs(tokens, np.concatenate(rows), np.concatenate([pairs.offsets for pairs in each])),
            views=views,
            first_rows=dict(zip(folders, firsts, strict=True)),
            window_starts=np.cumsum([0, *(len(pairs.tokens) for pairs in each[:-1])]),
        )

    def placed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows indexed by (view, position in it), now by their position here."""
        return rows.set_axis([self.first_rows[view] + row for view, row in rows.index])

    def batch(self, network: Network, windows: Indices) -> tuple[Tokens, Tensor | None]:
        owners = np.searchsorted(self.window_starts, np.asarray(windows), side="right") - 1
        states = [
            self.views[owner].batch(network, [window - self.window_starts[owner]])[1]
            for owner, window in zip(owners, windows, strict=True)
        ]
        cached = [part for part in states if part is not None]
        return self.pairs.tokens.take(windows), torch.cat(cached) if cached else None

"""Decision trees as plain arrays, which open under any version of scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Forest:
    """One label's raw score: `bias` plus the value of the leaf reached in each tree."""

    bias: NDArray[np.float64]
    roots: NDArray[np.int64]
    # Per node. Both children of a leaf are the leaf itself.
    column: NDArray[np.int64]
    threshold: NDArray[np.float64]
    left: NDArray[np.int64]
    right: NDArray[np.int64]
    value: NDArray[np.float64]

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[NDArray[np.float64]], bias: float) -> Self:
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(name: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, name) for tree in trees])

        def children(name: str) -> NDArray[np.int64]:
            local = joined(name)
            return np.where(local < 0, np.arange(len(local)), local + np.repeat(roots, sizes))

        return cls(
            bias=np.array([bias]),
            roots=roots,
            column=joined("feature").clip(0),
            threshold=joined("threshold"),
            left=children("children_left"),
            right=children("children_right"),
            value=np.concatenate(values),
        )

    def __call__(self, matrix: sparse.csr_matrix) -> NDArray[np.float64]:
        used, column = np.unique(self.column, return_inverse=True)
        scores = []
        for start in range(0, matrix.shape[0], _ROWS_AT_ONCE):
            # Scikit-learn compares in float32, and so must we.
            rows = matrix[start : start + _ROWS_AT_ONCE, used].astype(np.float32).toarray()
            nodes = np.tile(self.roots, (len(rows), 1))
            while (self.left[nodes] != nodes).any():
                low = np.take_along_axis(rows, column[nodes], axis=1) <= self.threshold[nodes]
                nodes = np.where(low, self.left[nodes], self.right[nodes])
            scores.append(self.value[nodes].sum(axis=1))
        return np.asarray(np.concatenate(scores) + self.bias)

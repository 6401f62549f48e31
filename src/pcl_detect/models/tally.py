"""From what a network makes of each token sequence to what it says of each paragraph."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcl_detect.features.pairs import Pairs
from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks
from pcl_detect.models.scorer import Windows

Floats = NDArray[np.float32]


class ScoredSequence(NamedTuple):
    # [windows, labels]
    logits: Scores
    # [tokens, labels], if the network scores tokens.
    tokens: Floats | None = None
    # [windows, 2]: the first token of each, and the one after its last. None for a single window.
    bounds: NDArray[np.int64] | None = None


def scored_whole(logits: Scores, tokens: Iterable[Floats] | None = None) -> list[ScoredSequence]:
    """For a network that gives each sequence of a batch one row of `logits`."""
    if tokens is None:
        return [ScoredSequence(row[None]) for row in logits]
    return [ScoredSequence(row[None], own) for row, own in zip(logits, tokens, strict=True)]


@dataclass(frozen=True)
class Tally:
    pairs: Pairs
    # By their number in `pairs`. Not every sequence need have been read.
    scored: dict[int, ScoredSequence]

    @cached_property
    def logits(self) -> Scores:
        """A paragraph takes the highest of its windows, label by label."""
        rows, logits = self._by_window
        highest = np.full((self.pairs.rows[-1] + 1, logits.shape[1]), -np.inf)
        np.maximum.at(highest, rows, logits)
        return highest

    def marks(self, threshold: float) -> Marks:
        pairs, order = self.pairs, sorted(self.scored)
        scores = [each for n in order if (each := self.scored[n].tokens) is not None]
        return Marks(
            np.repeat(pairs.rows[order], pairs.tokens.lengths[order]),
            pairs.offsets[pairs.tokens.places(order)],
            np.concatenate(scores),
            np.array([threshold], np.float32),
        )

    def windows(self) -> Windows:
        rows, logits = self._by_window
        offsets = [
            _characters(self.pairs.offsets[slice(*self.pairs.tokens.starts[number] + window)])
            for number, (_, _, bounds) in sorted(self.scored.items())
            for window in (bounds if bounds is not None else ())
        ]
        return Windows(rows, np.array(offsets, np.int32), self.logits[rows, 0] - logits[:, 0])

    @cached_property
    def _by_window(self) -> tuple[NDArray[np.int32], Scores]:
        order = sorted(self.scored)
        logits = [self.scored[number].logits for number in order]
        return np.repeat(self.pairs.rows[order], list(map(len, logits))), np.concatenate(logits)


def _characters(offsets: NDArray[np.int32]) -> tuple[int, int]:
    in_text = offsets[offsets[:, 1] > offsets[:, 0]]
    return (in_text[0, 0], in_text[-1, 1]) if len(in_text) else (0, 0)

"""One pass of a frozen trunk, for all the phrase heads and trained layers that stand on it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Protocol, runtime_checkable

import numpy as np
from threadpoolctl import ThreadpoolController

from pcl_detect.features.pairs import Pairs
from pcl_detect.features.tokens import Tokens
from pcl_detect.models.calibration import Scores
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.models.phrases.reading import Batch, Floats, Reading, read_batches


class Frozen(Protocol):
    def pairs(self, texts: Sequence[str], contexts: Sequence[str]) -> Pairs: ...

    def batches(self, tokens: Tokens) -> Iterator[Batch]: ...


@runtime_checkable
class Top(Frozen, Protocol):
    """Trained layers on frozen ones. It can lend its frozen layers' states, or take another's."""

    def logits_above(self, tokens: Tokens, states: Mapping[int, Floats]) -> Scores: ...


def one_pass(
    trunk: Frozen,
    heads: Sequence[Heads],
    tops: Sequence[Top],
    texts: Sequence[str],
    contexts: Sequence[str],
) -> tuple[list[Reading], list[Scores]]:
    """A reading for each of `heads`, and each text's logits for each of `tops`."""
    pairs = trunk.pairs(texts, contexts)
    above: list[list[Scores]] = [[] for _ in tops]

    def batches() -> Iterator[Batch]:
        for sequences, states in trunk.batches(pairs.tokens):
            for top, found in zip(tops, above, strict=True):
                found.append(top.logits_above(pairs.tokens.take(sequences), states))
            yield sequences, states

    # The heads' products are small, and numpy's idle threads would spin on the trunk's cores.
    with _numpys_threads().limit(limits=1):
        readings = read_batches(heads, pairs, batches(), len(pairs.tokens))
    # A trunk with tops gives its sequences in order. A long text takes the highest of its own.
    firsts = np.searchsorted(pairs.rows, range(len(texts)))
    return readings, [np.maximum.reduceat(np.concatenate(found), firsts) for found in above]


@cache
def _numpys_threads() -> ThreadpoolController:
    """The OpenBLAS in numpy's wheels, and not one that torch may compute with."""
    return ThreadpoolController().select(prefix="libscipy_openblas")

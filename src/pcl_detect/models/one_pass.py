"""One pass of a frozen trunk, for all the phrase heads and trained layers that stand on it."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Protocol

from threadpoolctl import ThreadpoolController

from pcl_detect.core.progress import progress_bar
from pcl_detect.features.pairs import Pairs
from pcl_detect.features.tokens import Tokens
from pcl_detect.models.scorer import Reading
from pcl_detect.models.tally import ScoredSequence, Tally
from pcl_detect.models.trunk import Batch, States, Trunk


class Top(Protocol):
    """What is trained above a trunk."""

    def score(self, tokens: Tokens, states: States, marks: bool) -> list[ScoredSequence]: ...

    def reading(self, tally: Tally, marks: bool) -> Reading: ...


def one_pass(
    trunk: Trunk, tops: Sequence[Top], texts: Sequence[str], contexts: Sequence[str], marks: bool
) -> list[Reading]:
    pairs = trunk.pairing.pairs(texts, contexts)
    # The heads' products are small, and numpy's idle threads would spin on the trunk's cores.
    with _numpys_threads().limit(limits=1):
        return read_batches(tops, pairs, trunk.batches(pairs.tokens), len(pairs.tokens), marks)


def read_batches(
    tops: Sequence[Top], pairs: Pairs, batches: Iterable[Batch], total: int, marks: bool
) -> list[Reading]:
    """A reading for each of `tops`. `batches` hold `total` sequences."""
    tallies = [Tally(pairs, {}) for _ in tops]
    with progress_bar(None, "Scoring", total, unit="row", delay=10, leave=False) as bar:
        for sequences, states in batches:
            tokens = pairs.tokens.take(sequences)
            for top, tally in zip(tops, tallies, strict=True):
                tally.scored.update(zip(sequences, top.score(tokens, states, marks), strict=True))
            bar.update(len(sequences))
    return [top.reading(tally, marks) for top, tally in zip(tops, tallies, strict=True)]


@cache
def _numpys_threads() -> ThreadpoolController:
    """The OpenBLAS in numpy's wheels, and not one that torch may compute with."""
    return ThreadpoolController().select(prefix="libscipy_openblas")

"""Scoring and marking text with phrase heads, in one pass of their trunk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from threadpoolctl import ThreadpoolController

from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.models.phrases.reading import Reading, read_batches
from pcl_detect.scoring.trunks import Trunk, load_trunk
from pcl_detect.text import Span


@dataclass(frozen=True)
class PhraseScorer:
    heads: Heads
    trunk: Trunk

    def read(self, texts: Sequence[str], contexts: Sequence[str]) -> Reading:
        return read_together([self], texts, contexts)[0]

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> Scores:
        return self.read(texts, contexts).logits

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks:
        return self.read(texts, contexts).marks

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        return self.marks(texts, contexts).spans(dict(enumerate(texts)))

    def save(self, folder: Path) -> None:
        self.heads.save(folder)
        self.trunk.save(folder)

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        return cls(Heads.load(folder), load_trunk(folder, device))


def read_together(
    scorers: Sequence[PhraseScorer], texts: Sequence[str], contexts: Sequence[str]
) -> list[Reading]:
    """The scorers share a trunk, which runs once."""
    trunk = scorers[0].trunk
    pairs = trunk.pairs(texts, contexts)
    heads = [scorer.heads for scorer in scorers]
    # The heads' products are small, and numpy's idle threads would spin on the trunk's cores.
    with _numpys_threads().limit(limits=1):
        return read_batches(heads, pairs, trunk.batches(pairs.tokens), len(pairs.tokens))


@cache
def _numpys_threads() -> ThreadpoolController:
    """The OpenBLAS in numpy's wheels, and not one that torch may compute with."""
    return ThreadpoolController().select(prefix="libscipy_openblas")

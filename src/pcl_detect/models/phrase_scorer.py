"""Scoring and marking text with phrase heads, in one pass of their trunk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pcl_detect.core.text import Span
from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks
from pcl_detect.models.one_pass import one_pass
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.models.phrases.reading import Reading
from pcl_detect.models.trunks import Trunk, load_trunk


@dataclass(frozen=True)
class PhraseScorer:
    heads: Heads
    trunk: Trunk

    def read(self, texts: Sequence[str], contexts: Sequence[str]) -> Reading:
        (reading,), _ = one_pass(self.trunk, [self.heads], [], texts, contexts)
        return reading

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

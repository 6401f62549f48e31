"""Scoring and marking text with phrase heads, in one pass of their trunk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pcl_detect.models.one_pass import one_pass
from pcl_detect.models.phrases.reading import PhraseTop
from pcl_detect.models.scorer import Reading, Unit
from pcl_detect.models.trunk import Trunk


@dataclass(frozen=True)
class PhraseScorer(PhraseTop):
    trunk: Trunk

    @property
    def unit(self) -> Unit:
        return Unit.SENTENCE if self.trunk.settings.sentences else Unit.WINDOW

    def read(self, texts: Sequence[str], contexts: Sequence[str], marks: bool = False) -> Reading:
        return one_pass(self.trunk, [self], texts, contexts, marks)[0]

    def save(self, folder: Path) -> None:
        self.heads.save(folder)
        self.trunk.save(folder)

"""Several trained models that answer as one, by the weighted mean of their logits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

import numpy as np
from pydantic import BaseModel, Field

from pcl_detect.core.files import write_json
from pcl_detect.core.labels import PCL
from pcl_detect.core.text import Span
from pcl_detect.models.calibration import Scores, times_pcl
from pcl_detect.models.job import Scorer
from pcl_detect.models.marks import Marks
from pcl_detect.models.one_pass import Top, one_pass
from pcl_detect.models.phrase_scorer import PhraseScorer
from pcl_detect.models.phrases.reading import Reading

COMMITTEE_FILE = "committee.json"
MEMBERS_FOLDER = "members"


@runtime_checkable
class Marker(Protocol):
    """A scorer that can also score each token."""

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None: ...


@runtime_checkable
class Reader(Protocol):
    """A scorer that can give its logits and its tokens' scores from one pass."""

    def read(self, texts: Sequence[str], contexts: Sequence[str]) -> Reading | None: ...


class Seat(BaseModel, frozen=True):
    # Also its folder.
    name: str = Field(pattern=r"^\w[\w.-]*$")
    kind: Literal["classical", "transformer", "phrases", "onnx"]
    # Its weight in each label that it predicts, in the order of its outputs.
    shares: dict[str, float]
    # The seat whose trunk it reads, so that the trunk runs once. For phrase heads, an earlier one.
    trunk_of: str | None = None


class Mix(BaseModel, frozen=True):
    seats: list[Seat]
    labels: list[str]
    categories_given_pcl: bool = False

    def combined(self, logits: Sequence[Scores]) -> Scores:
        """A seat's NaN rows take no part, and a row that no seat scored stays NaN."""
        total, weight = (np.zeros((len(logits[0]), len(self.labels))) for _ in range(2))
        for seat, scores in zip(self.seats, logits, strict=True):
            for (label, share), column in zip(seat.shares.items(), scores.T, strict=True):
                if share:
                    total[:, self.labels.index(label)] += share * np.nan_to_num(column)
                    weight[:, self.labels.index(label)] += share * ~np.isnan(column)
        mean = total / np.where(weight > 0, weight, np.nan)
        if self.categories_given_pcl and self.labels[0] == PCL:
            mean[:, 1:] = times_pcl(mean)
        return mean


@dataclass(frozen=True)
class CommitteeScorer:
    """The first member marks the phrases."""

    mix: Mix
    members: Sequence[Scorer]

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> Scores:
        return self._read(texts, contexts)[0]

    def read(self, texts: Sequence[str], contexts: Sequence[str]) -> Reading | None:
        """None unless the first member is a phrase head."""
        if not isinstance(self.members[0], PhraseScorer):
            return None
        logits, readings = self._read(texts, contexts)
        return replace(readings[0], logits=logits)

    def _read(
        self, texts: Sequence[str], contexts: Sequence[str]
    ) -> tuple[Scores, dict[int, Reading]]:
        by_trunk: dict[str, dict[int, Scorer]] = defaultdict(dict)
        for place, (seat, member) in enumerate(zip(self.mix.seats, self.members, strict=True)):
            by_trunk[seat.trunk_of or seat.name][place] = member
        readings: dict[int, Reading] = {}
        found: dict[int, Scores] = {}
        for group in by_trunk.values():
            phrases = {n: each for n, each in group.items() if isinstance(each, PhraseScorer)}
            tops = {n: each for n, each in group.items() if isinstance(each, Top)}
            if not phrases and len(tops) < 2:
                found |= {n: each.logits(texts, contexts) for n, each in group.items()}
                continue
            trunk = phrases[min(phrases)].trunk if phrases else tops[min(tops)]
            heads = [each.heads for each in phrases.values()]
            read, above = one_pass(trunk, heads, [*tops.values()], texts, contexts)
            readings |= zip(phrases, read, strict=True)
            found |= zip([*phrases, *tops], [*(each.logits for each in read), *above], strict=True)
        logits = [found[place] for place in range(len(self.members))]
        return self.mix.combined(logits), readings

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        return self.members[0].highlights(texts, contexts)

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None:
        first = self.members[0]
        return first.marks(texts, contexts) if isinstance(first, Marker) else None

    def save(self, folder: Path) -> None:
        write_json(folder / COMMITTEE_FILE, self.mix.model_dump())
        for seat, member in zip(self.mix.seats, self.members, strict=True):
            (own := folder / MEMBERS_FOLDER / seat.name).mkdir(parents=True)
            (member.heads if seat.trunk_of and isinstance(member, PhraseScorer) else member).save(
                own
            )

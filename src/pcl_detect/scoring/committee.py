"""Several trained models that answer as one, by the weighted mean of their logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import log_expit

from pcl_detect.files import write_json
from pcl_detect.labels import PCL
from pcl_detect.models.calibration import Scores
from pcl_detect.models.job import Scorer
from pcl_detect.models.marks import Marks
from pcl_detect.text import Span

COMMITTEE_FILE = "committee.json"
MEMBERS_FOLDER = "members"


@runtime_checkable
class Marker(Protocol):
    """A scorer that can also score each token."""

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None: ...


class Seat(BaseModel, frozen=True):
    # Also its folder.
    name: str = Field(pattern=r"^\w[\w.-]*$")
    kind: Literal["classical", "transformer", "onnx"]
    # Its weight in each label that it predicts, in the order of its outputs.
    shares: dict[str, float]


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
            # The chance of a category is that of PCL times that of the category given PCL.
            both = log_expit(mean[:, :1]) + log_expit(mean[:, 1:])
            mean[:, 1:] = both - np.log(-np.expm1(both))
        return mean


@dataclass(frozen=True)
class CommitteeScorer:
    """The first member marks the phrases."""

    mix: Mix
    members: Sequence[Scorer]

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> Scores:
        return self.mix.combined([member.logits(texts, contexts) for member in self.members])

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        return self.members[0].highlights(texts, contexts)

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None:
        first = self.members[0]
        return first.marks(texts, contexts) if isinstance(first, Marker) else None

    def save(self, folder: Path) -> None:
        write_json(folder / COMMITTEE_FILE, self.mix.model_dump())
        for seat, member in zip(self.mix.seats, self.members, strict=True):
            (own := folder / MEMBERS_FOLDER / seat.name).mkdir(parents=True)
            member.save(own)

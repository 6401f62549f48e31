"""The figures of a run, and the reasons that they give for doubt."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from pcl_detect.core.labels import PCL
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.scorecard import Measure, Scorecard
from pcl_detect.teaching.trial import Trial

# A change on the probes or the drafts that is worth a caution.
_ROC_AUC_LOST = 0.03
_SHARE_MOVED = 0.1


class Figure(NamedTuple):
    """With the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}-{self.high:.2f})"


Figures = dict[str, Figure]


class Flagged(NamedTuple):
    """Counts of some labelled rows, which claim nothing about any others."""

    roc_auc: float
    pcl_flagged: int
    pcl: int
    plain_flagged: int
    plain: int

    @classmethod
    def of(cls, scored: Scorecard) -> Self:
        gold, flagged = (table[PCL].to_numpy(bool) for table in (scored.rows, scored.predictions))
        counts = (int(rows.sum()) for rows in (gold & flagged, gold, ~gold & flagged, ~gold))
        return cls(roc_auc_of(scored), *counts)


def roc_auc_of(scored: Scorecard) -> float:
    return scored.values(scored.label_measures(PCL, ["roc_auc"]))["roc_auc"]


def figures_of(held_out: Scorecard, *, is_fair_sample: bool) -> Figures:
    """A share, precision or F1 of rows that were picked by their score holds for no other text."""
    if not is_fair_sample:
        return _measured(held_out, held_out.label_measures(PCL, ["roc_auc"]))
    flagged = held_out.predictions[PCL].to_numpy(bool)
    section = held_out.label_measures(PCL, ["roc_auc", "f1", "precision", "recall"])
    section["flagged"] = lambda counts: measures.recall(np.ones_like(flagged), flagged, counts)
    return _measured(held_out, section)


def _measured(held_out: Scorecard, section: dict[str, Measure]) -> Figures:
    values = held_out.values(section)
    return {name: Figure(values[name], *held_out.interval(section[name])) for name in section}


def doubts_about_changes(before: Flagged, after: Flagged, trial: Trial | None) -> Iterator[str]:
    """`before` and `after` are the probes'."""
    if (
        before.roc_auc - after.roc_auc > _ROC_AUC_LOST
        or before.pcl_flagged - after.pcl_flagged > _SHARE_MOVED * after.pcl
        or after.plain_flagged - before.plain_flagged > _SHARE_MOVED * after.plain
    ):
        yield (
            "It does worse than its parent on the probes. That is to be expected if your labels "
            "draw the line elsewhere. Use it only on text like theirs."
        )
    if trial and trial.flagged_after - trial.flagged_before > _SHARE_MOVED * trial.paragraphs:
        yield (
            f"It flags {trial.flagged_after:,} of your drafts' paragraphs, where its parent "
            f"flagged {trial.flagged_before:,}. Label some plain ones too, and teach again."
        )

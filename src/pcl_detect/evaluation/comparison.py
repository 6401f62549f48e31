"""Two sets of predictions for the same rows, judged against each other."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pcl_detect.core.labels import CATEGORIES, PCL, score_column
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.bootstrap import resampled
from pcl_detect.evaluation.catalogue import MEASURES
from pcl_detect.evaluation.measures import Counts
from pcl_detect.evaluation.paired import Difference


@dataclass(frozen=True)
class Change:
    old: float
    new: float
    test: Difference


@dataclass(frozen=True)
class Comparison:
    changes: dict[str, Change]
    # For `pcl` and `categories`: the rows that became wholly right there, and that ceased to be.
    fixed: dict[str, int]
    broken: dict[str, int]
    # By id, whether each such row was `fixed` or `broken`, with a column for each subtask.
    rows: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)

    @property
    def is_worse(self) -> bool:
        """By average precision alone: it has no threshold, and one test keeps false alarms rare."""
        return any(
            name.endswith("average_precision") and change.test.verdict == "worse"
            for name, change in self.changes.items()
        )


def shared_sections(*tables: pd.DataFrame) -> dict[str, list[str]]:
    sections = {PCL: [PCL], "categories": list(CATEGORIES)}
    return {
        section: labels
        for section, labels in sections.items()
        if all(label in table for label in labels for table in tables)
    }


def compare_predictions(gold: pd.DataFrame, old: pd.DataFrame, new: pd.DataFrame) -> Comparison:
    """The three tables hold the same rows in one order, and at least one subtask in common."""
    sections = shared_sections(gold, old, new)

    def gaps(counts: Counts) -> Counts:
        before, after = (_headline(gold, side, sections, counts) for side in (old, new))
        return np.stack([after[name] - before[name] for name in before], axis=-1)

    before, after = (_headline(gold, side, sections, np.ones(len(gold))) for side in (old, new))
    changes = {}
    for name, draws in zip(before, resampled(gaps, gold["group"]).T, strict=True):
        was, now = float(before[name]), float(after[name])
        changes[name] = Change(was, now, Difference.of(now - was, draws))

    fixed, broken, rows = {}, {}, pd.DataFrame(index=gold.index)
    for section, labels in sections.items():
        was_right, is_right = (
            (side[labels].to_numpy() == gold[labels].to_numpy()).all(axis=1) for side in (old, new)
        )
        fixed[section] = int(np.sum(is_right & ~was_right))
        broken[section] = int(np.sum(was_right & ~is_right))
        rows[section] = np.where(is_right == was_right, "", np.where(is_right, "fixed", "broken"))
    return Comparison(changes, fixed, broken, rows[rows.ne("").any(axis=1)])


def _headline(
    gold: pd.DataFrame, given: pd.DataFrame, sections: dict[str, list[str]], counts: Counts
) -> dict[str, Counts]:
    def ranking(label: str) -> Counts:
        scores = given[score_column(label)].to_numpy(float)
        return measures.average_precision(gold[label].to_numpy(bool), scores, counts)

    values = {}
    if PCL in sections:
        truth, flagged = (table[PCL].to_numpy(bool) for table in (gold, given))
        # The untuned decision is not in the predictions.
        kept = {"flagged": flagged, "scores": given[score_column(PCL)].to_numpy(float)}
        for name, (measure, reads, headline) in MEASURES.items():
            if headline and reads in kept:
                values[f"pcl.{name}"] = measure(truth, kept[reads], counts)
    if labels := sections.get("categories"):
        truths, flags = (table[labels].to_numpy(bool) for table in (gold, given))
        values["categories.macro_f1"] = measures.macro_f1(truths, flags, counts)
        if PCL not in sections:
            values["categories.average_precision"] = np.mean(list(map(ranking, labels)), axis=0)
    return values

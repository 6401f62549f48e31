"""What training on a user's labels achieved, as figures and in words."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pcl_detect.core.errors import printable
from pcl_detect.core.labels import PCL
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.scorecard import Measure, Scorecard
from pcl_detect.teaching.school import METHODS, Method
from pcl_detect.training.doubts import f1_of_flagging_everything

_COLUMNS = {
    "roc_auc": "ROC AUC",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "flagged": "Share flagged",
}


class Figure(NamedTuple):
    """With the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}-{self.high:.2f})"


Figures = dict[str, Figure]


@dataclass(frozen=True)
class TrainingReport:
    folder: Path
    parent: str
    rows: int
    positives: int
    # The held-out ROC AUC of each of `METHODS`, and the one that was kept.
    methods: dict[Method, float]
    chosen: Method
    before: Figures
    after: Figures
    flagging_everything: Figures
    # On rows that were left out or treated apart.
    notes: list[str]
    cautions: list[str]

    def __str__(self) -> str:
        tried = [
            f"  {value:.2f}  {METHODS[method]}{' (kept)' * (method == self.chosen)}"
            for method, value in self.methods.items()
        ]
        figures = {
            "Before": self.before,
            "After": self.after,
            "Flagging everything": self.flagging_everything,
        }
        table = [["", *_COLUMNS.values()]]
        table += [[name, *(str(each[key]) for key in _COLUMNS)] for name, each in figures.items()]
        return "\n".join(
            [
                f"Taught {printable(self.parent)} with {self.rows:,} labels, "
                f"{self.positives:,} of them PCL.",
                *map(printable, self.notes),
                "\nROC AUC on held-out rows, with:",
                *tried,
                "",
                *(
                    f"{row[0]:<21}{'  '.join(f'{x:<16}' for x in row[1:])}".rstrip()
                    for row in table
                ),
                "Brackets are 95% intervals. These rows also chose the method and the threshold, "
                "so After may be a little high.",
                *(f"\nCaution: {caution}" for caution in self.cautions),
                f"\nWrote {printable(str(self.folder))}. Use it with --model.",
            ]
        )


def figures_of(held_out: Scorecard) -> Figures:
    flagged = held_out.predictions[PCL].to_numpy(bool)
    section = held_out.label_measures(PCL, ["roc_auc", "f1", "precision", "recall"])
    section["flagged"] = lambda counts: measures.recall(np.ones_like(flagged), flagged, counts)
    return _measured(held_out, section)


def figures_of_flagging_everything(held_out: Scorecard) -> Figures:
    gold = held_out.rows[PCL].to_numpy(bool)
    section: dict[str, Measure] = {
        "f1": f1_of_flagging_everything(held_out),
        "precision": lambda counts: measures.precision(gold, np.ones_like(gold), counts),
    }
    certain = {"roc_auc": 0.5, "recall": 1.0, "flagged": 1.0}
    return _measured(held_out, section) | {k: Figure(v, v, v) for k, v in certain.items()}


def _measured(held_out: Scorecard, section: dict[str, Measure]) -> Figures:
    values = held_out.values(section)
    return {name: Figure(values[name], *held_out.interval(section[name])) for name in section}

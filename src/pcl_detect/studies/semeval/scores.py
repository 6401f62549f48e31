"""One cell's row of the results, and the bootstrap draws behind its intervals."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.bootstrap import DECIMALS, interval, resampled
from pcl_detect.evaluation.measures import Counts
from pcl_detect.evaluation.scorecard import Measure
from pcl_detect.labels import CATEGORIES, PCL
from pcl_detect.models.calibration import Scores, calibrate, decide
from pcl_detect.studies.remembered import Logits
from pcl_detect.studies.semeval.training import PACKAGE, Trial

# The measures that get an interval, and on which cells are compared.
COMPARED = ("f1", "f1_tuned", "average_precision")
CODE = [
    Path(__file__),
    PACKAGE / "evaluation/bootstrap.py",
    PACKAGE / "evaluation/measures.py",
    PACKAGE / "models/calibration.py",
]


def score_cell(trial: Trial, logits: Logits) -> tuple[dict[str, Any], pd.DataFrame]:
    labels, dev = trial.job.labels, trial.parts.dev
    tuned = decide(logits["dev"], calibrate(logits["validation"], trial.parts.validation, labels))
    each = _measures(dev[labels], logits["dev"], tuned[labels])
    draws = pd.DataFrame({name: resampled(each[name], dev["group"]) for name in COMPARED})

    ones = np.ones(len(dev))
    figures: dict[str, Any] = {}
    for name, measure in each.items():
        figures[name] = measure(ones)
        if name in COMPARED:
            figures[f"{name}_low"], figures[f"{name}_high"] = interval(draws[name].to_numpy())
    figures |= dict.fromkeys([*CATEGORIES, "f1_pcl_only"], np.nan)
    if trial.cell.task == "categories":
        by_label = measures.f1(dev[labels].to_numpy(bool), logits["dev"] > 0, ones)
        figures |= zip(labels, by_label, strict=True)
        figures["f1_pcl_only"] = each["f1"](dev[PCL].to_numpy(np.float64))

    key = fingerprint([trial.key, vars(trial.cell)], CODE)
    row = vars(trial.cell) | {name: round(float(x), DECIMALS) for name, x in figures.items()}
    row |= {"train_rows": len(trial.parts.train), "corpus": trial.params.corpus.source, "hash": key}
    return row, draws.assign(hash=key)


def _measures(rows: pd.DataFrame, logits: Scores, tuned: pd.DataFrame) -> dict[str, Measure]:
    """Each is the mean over the labels. Only `f1_tuned` departs from the threshold of 0.5."""
    gold, untuned = rows.to_numpy(bool), logits > 0

    def average_precision(counts: Counts) -> Counts:
        columns = zip(gold.T, logits.T, strict=True)
        return np.asarray(np.mean([measures.average_precision(*c, counts) for c in columns], 0))

    return {
        "f1": lambda counts: measures.macro_f1(gold, untuned, counts),
        "f1_tuned": lambda counts: measures.macro_f1(gold, tuned.to_numpy(bool), counts),
        "precision": lambda counts: measures.precision(gold, untuned, counts).mean(-1),
        "recall": lambda counts: measures.recall(gold, untuned, counts).mean(-1),
        "average_precision": average_precision,
    }

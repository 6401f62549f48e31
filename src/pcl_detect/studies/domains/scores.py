"""One cell's figures, and its predictions."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.evaluation import both_classes, measures
from pcl_detect.evaluation.bootstrap import DECIMALS, interval, resampled
from pcl_detect.evaluation.measures import Counts
from pcl_detect.labels import PCL
from pcl_detect.models.calibration import calibrate, decide
from pcl_detect.studies.domains.plan import Setup
from pcl_detect.studies.domains.rows import Rows, ratio_of
from pcl_detect.studies.remembered import Logits

_WITH_INTERVALS = ("f1", "roc_auc", "macro_f1")
_PACKAGE = Path(__file__).parents[2]
_CODE = [
    Path(__file__),
    _PACKAGE / "models/calibration.py",
    *(_PACKAGE / f"evaluation/{name}.py" for name in ("bootstrap", "both_classes", "measures")),
]


def score_cell(
    model: str, setup: Setup, test: str, rows: Rows, logits: Logits, key: str
) -> tuple[dict[str, Any], pd.DataFrame]:
    """`key` is the hash of what trained the model."""
    tested = rows.tests[test]
    cell: dict[str, Any] = {"model": model, "train": setup.train, "test": test}
    cell |= {"ratio": setup.ratio, "shots": setup.shots, "truncated": setup.truncated}
    row = cell | _figures(rows.validation, logits["validation"], tested, logits[test])
    row |= {"train_rows": len(rows.train), "train_ratio": round(ratio_of(rows.train), 2)}
    row |= {"test_rows": len(tested), "test_ratio": round(ratio_of(tested), 2)}
    row["hash"] = fingerprint([key, cell], _CODE)
    return row, tested[["id", PCL]].assign(score=logits[test], hash=row["hash"])


def _figures(
    validation: pd.DataFrame, validation_logits: Counts, tested: pd.DataFrame, logits: Counts
) -> dict[str, float]:
    gold, flagged = tested[PCL].to_numpy(bool), logits > 0
    tuned = decide(logits[:, None], calibrate(validation_logits[:, None], validation, [PCL]))
    each = {
        "f1": partial(measures.f1, gold, flagged),
        "roc_auc": partial(both_classes.roc_auc, gold, logits),
        "macro_f1": partial(both_classes.mean_class_f1, gold, flagged),
        "f1_tuned": partial(measures.f1, gold, tuned[PCL].to_numpy(bool)),
        "accuracy": partial(both_classes.accuracy, gold, flagged),
        "precision": partial(measures.precision, gold, flagged),
        "recall": partial(measures.recall, gold, flagged),
    }
    draws = resampled(
        lambda counts: np.stack([each[name](counts) for name in _WITH_INTERVALS], axis=-1),
        tested["group"],
    )
    figures = {}
    for name, measure in each.items():
        figures[name] = round(float(measure(np.ones(len(gold)))), DECIMALS)
        if name in _WITH_INTERVALS:
            ends = interval(draws[:, _WITH_INTERVALS.index(name)])
            figures[f"{name}_low"], figures[f"{name}_high"] = ends
    confusion = np.bincount(2 * gold + flagged, minlength=4).tolist()
    return figures | dict(zip(("tn", "fp", "fn", "tp"), confusion, strict=True))

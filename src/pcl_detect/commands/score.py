"""`pcl score`"""

from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.errors import PclError
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.labels import CATEGORIES, PCL, score_column
from pcl_detect.tables.answers import Answers, read_answers
from pcl_detect.tables.read import Source

Report = dict[str, dict[str, float]]


def score(
    predictions: Source, gold: Source, label_column: str | None = None, prefix: str = ""
) -> Report:
    """The official measures over all rows, for the labels that both sides have."""
    answers = read_answers(predictions, [prefix + PCL], predicted=True, prefix=prefix)
    key = read_answers(gold, [label_column] if label_column else ["label", PCL], predicted=False)
    given, truth = _in_gold_order(answers, key), key.labels
    shared, ones = set(given.columns) & set(truth.columns), np.ones(len(truth))

    def flags(label: str) -> tuple[measures.Flags, measures.Flags]:
        return truth[label].to_numpy(bool), given[label].to_numpy(bool)

    report: dict[str, dict[str, Any]] = {}
    if PCL in shared:
        official = (measures.f1, measures.precision, measures.recall)
        report[PCL] = {measure.__name__: measure(*flags(PCL), ones) for measure in official}
        if score_column(PCL) in given:
            scores = given[score_column(PCL)].to_numpy(float)
            report[PCL]["average_precision"] = measures.average_precision(
                flags(PCL)[0], scores, ones
            )
    if shared >= set(CATEGORIES):
        each = {category: measures.f1(*flags(category), ones) for category in CATEGORIES}
        report["categories"] = {"macro_f1": np.mean(list(each.values())), **each}
    if not report:
        raise PclError(f"{answers.name} and {key.name} hold no rows of the same subtask.")
    return {
        section: {name: round(float(value), DECIMALS) for name, value in values.items()}
        for section, values in report.items()
    }


def _in_gold_order(answers: Answers, key: Answers) -> pd.DataFrame:
    """Rows are matched by id where both sides have one, and otherwise by position."""
    if len(answers.labels) != len(key.labels):
        raise PclError(
            f"{answers.name} has {len(answers.labels)} rows, but {key.name} has {len(key.labels)}."
        )
    if answers.ids is None or key.ids is None or answers.ids == key.ids:
        return answers.labels
    if unanswered := set(key.ids) - set(answers.ids):
        raise PclError(f"{answers.name} has no row with the id {min(unanswered)!r}.")
    if len(set(key.ids)) < len(key.ids):
        raise PclError(f"{key.name} repeats an id, and {answers.name} has another order.")
    return answers.labels.set_axis(answers.ids).loc[key.ids]

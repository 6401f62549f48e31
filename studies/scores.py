"""From an experiment to a row of figures."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.evaluation.bootstrap import DECIMALS, interval, resampled
from pcl_detect.evaluation.catalogue import MEASURES
from pcl_detect.evaluation.outcome import Member, Outcome
from pcl_detect.evaluation.scorecard import Measure, Scorecard
from pcl_detect.params import Params
from pcl_detect.training.experiment import Experiment
from pcl_detect.training.fit import fit
from stages.common import store_of

Row = dict[str, Any]
# The result columns that the catalogue knows by another name.
_NAMES = {"f1_tuned": "f1", "macro_f1": "mean_class_f1"}


def outcome_of(params: Params, experiment: Experiment) -> Outcome:
    run = fit(experiment, store_of(params))
    return Outcome(experiment.recipe, [Member("cell", experiment, run)])


def marks_of(outcome: Outcome) -> Row:
    facts = pd.DataFrame([member.run.facts for member in outcome.members])
    return {"hash": "+".join(facts["key"]), "arithmetic": "+".join(facts["arithmetic"].unique())}


def measure_of(test: Scorecard, labels: list[str], column: str) -> Measure:
    """The mean over `labels`. Only `f1_tuned` departs from the model's own decision."""
    entry = MEASURES[_NAMES.get(column, column)]
    logits = test.logits[:, list(map(list(test.calibrations).index, labels))]
    tuned = test.predictions[labels].to_numpy(bool)
    given = logits if entry.reads == "scores" else tuned if column == "f1_tuned" else logits > 0
    sides = list(zip(test.rows[labels].to_numpy(bool).T, given.T, strict=True))
    return lambda counts: np.asarray(np.mean([entry.function(*s, counts) for s in sides], axis=0))


def figures_of(
    test: Scorecard, labels: list[str], with_intervals: list[str], others: list[str]
) -> tuple[Row, pd.DataFrame]:
    """The figures, and the bootstrap draws behind their intervals."""
    row, draws = {}, {}
    for column in (*with_intervals, *others):
        measure = measure_of(test, labels, column)
        row[column] = round(float(measure(np.ones(len(test.rows)))), DECIMALS)
        if column in with_intervals:
            draws[column] = resampled(measure, test.rows["group"])
            row[f"{column}_low"], row[f"{column}_high"] = interval(draws[column])
    return row, pd.DataFrame(draws)


def kept_file(params: Params, name: str) -> Path:
    """For what a report needs of a cell beyond its row. Only cells that ran here have one."""
    (folder := store_of(params).root / "cells").mkdir(parents=True, exist_ok=True)
    return folder / f"{name}.parquet"

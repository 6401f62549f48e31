"""Fitting and recording cells, and the class weights that they train with."""

import pandas as pd

from pcl_detect.labels import CATEGORIES, PCL
from pcl_detect.models.weighting import class_weight
from pcl_detect.params import Params
from pcl_detect.training.experiment import DEV, Experiment
from pcl_detect.training.layout import Layout
from stages.common import CORPUS
from studies.results import read, record
from studies.scores import Row, figures_of, kept_file, marks_of, measure_of, outcome_of
from studies.semeval.plan import CELL, HERE, WEIGHTINGS, Cell, Study, experiment_of

# The measures that get an interval, and on which cells are compared.
COMPARED = ["f1", "f1_tuned", "average_precision"]


def run_cells(cells: list[Cell], study: Study, params: Params) -> None:
    corpus, source = pd.read_parquet(CORPUS), params.corpus.source
    record("semeval/table_6", _table_6(corpus, study).assign(corpus=source), ["label"])
    for number, cell in enumerate(cells, start=1):
        print(f"Cell {number} of {len(cells)}: {cell.name}", flush=True)
        experiment = experiment_of(cell, study, params, corpus)
        row = vars(cell) | _scored(experiment, params) | {"corpus": source}
        table = pd.DataFrame([row | {"published": published(cell, source)}])
        if cell.varies:
            record("semeval/variations", table, [*CELL, "recipe", "seed", "beta"])
        else:
            record("semeval", table.drop(columns="varies"), [*CELL, "recipe"])
        if cell.varies != "seed":
            weights = _weights(cell, experiment).assign(corpus=source)
            record("semeval/weights", weights, ["label", "weighting", "beta", "varies"])


def published(cell: Cell, corpus: str) -> float | None:
    """The paper's figures say nothing about another corpus, or about a β that it did not use."""
    figures = read(HERE / "published.csv").set_index(CELL)["f1"].to_dict()
    comparable = corpus == "dpm" and cell.varies != "beta"
    return figures.get(tuple(getattr(cell, key) for key in CELL)) if comparable else None


def _scored(experiment: Experiment, params: Params) -> Row:
    outcome, labels = outcome_of(params, experiment), experiment.labels
    dev = outcome.tests[DEV]
    row, draws = figures_of(dev, labels, COMPARED, ["precision", "recall"])
    draws.to_parquet(kept_file(params, marks_of(outcome)["hash"]))
    row |= dict.fromkeys([*CATEGORIES, "f1_pcl_only"])
    if experiment.task == "categories":
        row |= dev.values({label: measure_of(dev, [label], "f1") for label in labels})
        is_pcl = dev.rows[PCL].to_numpy(bool)
        row |= dev.values({"f1_pcl_only": measure_of(dev, labels, "f1")}, is_pcl)
    return row | {"train_rows": len(experiment.train[0].table)} | marks_of(outcome)


def _weights(cell: Cell, experiment: Experiment) -> pd.DataFrame:
    """What a positive and a negative row of each label weigh in the loss."""
    job = Layout(experiment).job
    gold = job.train[job.labels].astype(bool)
    weights = pd.DataFrame(job.weights, gold.index, gold.columns)
    table = {"weighting": cell.weighting, "beta": cell.beta, "varies": cell.varies}
    counts = {"positives": gold.sum(), "negatives": (~gold).sum()}
    means = {"positive_weight": weights[gold].mean(), "negative_weight": weights[~gold].mean()}
    return pd.DataFrame({**table, **counts, **means}).reset_index(names="label")


def _table_6(corpus: pd.DataFrame, study: Study) -> pd.DataFrame:
    """On all of the official train split, and multiplied by the sum of the subtask's counts."""
    train, tables = corpus[corpus["split"] == "train"], []
    binary = pd.Series([train[PCL].sum(), (train[PCL] == 0).sum()], [PCL, "not_pcl"])
    for task, settings in study.tasks.items():
        counts = binary if task == "pcl" else train[list(CATEGORIES)].sum()
        weights = {w: counts.sum() * class_weight(counts, w, settings.beta) for w in WEIGHTINGS[1:]}
        tables.append(pd.DataFrame({"label": counts.index, "rows": counts}).assign(**weights))
    return pd.concat(tables)

"""Join the finished runs, and test the differences between their cells."""

import pandas as pd

from pcl_detect.evaluation.results import write_results
from pcl_detect.params import Params
from pcl_detect.studies.semeval.comparisons import compare_cells
from pcl_detect.studies.semeval.plan import cells_of, runs_of
from pcl_detect.studies.semeval.tables import read_cells, with_published
from pcl_detect.studies.semeval.training import Trial
from pcl_detect.studies.semeval.weights import effective_weights, table_6
from stages.common import CORPUS, run
from studies.semeval.common import DETAILS, DRAWS, HERE, RUNS, TABLE, load_study


def tables(params: Params) -> None:
    study = load_study()
    # By name, because a model that was dropped from the params leaves its files behind.
    names = [f"{recipe}_{model}" for recipe, model in runs_of(study)]
    cells = pd.concat(read_cells(RUNS / f"{name}.csv") for name in names)
    cells = with_published(cells, read_cells(HERE / "published.csv"))
    draws = pd.concat(pd.read_parquet(DRAWS / f"{name}.parquet") for name in names)
    planned = [cell for each in runs_of(study) for cell in cells_of(study, *each)]
    distinct = {(c.task, c.weighting, c.beta): c for c in planned if c.varies != "seed"}
    trials = [Trial(cell, study, params, CORPUS) for cell in distinct.values()]

    write_results(TABLE, cells[cells["varies"].isna()].drop(columns="varies"))
    write_results(DETAILS / "variations.csv", cells[cells["varies"].notna()])
    write_results(DETAILS / "comparisons.csv", compare_cells(cells, draws))
    write_results(DETAILS / "weights.csv", effective_weights(trials))
    write_results(DETAILS / "table_6.csv", table_6(pd.read_parquet(CORPUS), study.tasks))


if __name__ == "__main__":
    run(tables)

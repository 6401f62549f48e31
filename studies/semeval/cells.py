"""Train and score one model's cells under one recipe."""

from functools import partial

import pandas as pd

from pcl_detect.evaluation.results import write_results
from pcl_detect.files import whole
from pcl_detect.params import Params
from pcl_detect.studies.remembered import remembered
from pcl_detect.studies.semeval.plan import cells_of, trunk_of
from pcl_detect.studies.semeval.scores import score_cell
from pcl_detect.studies.semeval.settings import RecipeName
from pcl_detect.studies.semeval.training import Trial
from stages.common import CORPUS, PAIRS, TRUNKS, run
from studies.semeval.common import DRAWS, REMEMBERED, RUNS, load_study


def cells(params: Params, recipe: RecipeName, model: str) -> None:
    study = load_study()
    planned, scored = cells_of(study, recipe, model), []
    for number, cell in enumerate(planned, start=1):
        print(f"Cell {number} of {len(planned)}: {cell}", flush=True)
        trial, trunk = Trial(cell, study, params, CORPUS), trunk_of(cell, study)
        features = (PAIRS / trunk, TRUNKS / trunk) if trunk else None
        logits = remembered(REMEMBERED, trial.key, partial(trial.train, features))
        scored.append(score_cell(trial, logits))

    rows, draws = zip(*scored, strict=True)
    with whole(DRAWS / f"{recipe}_{model}.parquet") as draft:
        pd.concat(draws).to_parquet(draft, index=False)
    write_results(RUNS / f"{recipe}_{model}.csv", pd.DataFrame(rows))


if __name__ == "__main__":
    run(cells)

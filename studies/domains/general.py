"""The main params' `general` entry, made by the main stages and recorded as cells of the study."""

import numpy as np
import pandas as pd

from pcl_detect.files import write_json
from pcl_detect.labels import PCL
from pcl_detect.params import Params
from pcl_detect.training.experiment import DEV
from stages import common, download, fit, own_copy, prepare, train
from studies.common import pick
from studies.domains.cells import CELL, baseline_rows, rows_of
from studies.domains.corpora import Corpora, ratio_of
from studies.domains.plan import Setup, load_study
from studies.domains.report import page
from studies.results import RESULTS, commit, record
from studies.scores import marks_of, measure_of

NAME = "general"


def _prepare(params: Params) -> None:
    # It may be a link into DVC's cache.
    (common.CHECKED / "own_copy").unlink(missing_ok=True)
    for stage in (own_copy.own_copy, download.download, prepare.prepare):
        stage(params)


def general(params: Params) -> None:
    pick("entry in params.yaml", NAME, params.model)
    try:
        _prepare(with_general := params.model_copy(update={"models": [*params.models, NAME]}))
        fit.fit(with_general, NAME)
        train.train(with_general, NAME)
        outcome = common.outcome_of(planner := common.planner_of(params), NAME)
    finally:
        # The main pipeline finds its outputs as it left them.
        _prepare(params)

    experiment, source = outcome.members[0].experiment, params.corpus.source
    views = {source: "news", DEV: "news", "talkdown": "post"}
    trained = "+".join(views.get(name, name) for name in planner.trained_on(NAME))
    # It keeps every negative, so its ratio is whatever the corpora come to together.
    ratio = ratio_of(pd.concat(rows.table for rows in experiment.train))
    setup = Setup(trained, tuple(views.get(name, name) for name in experiment.tests), ratio)
    corpora = Corpora(params, load_study())
    rows = rows_of(setup, experiment, outcome.tests, {"model": NAME} | marks_of(outcome), corpora)
    # On balanced rows, the baseline's cells are the grid's.
    rows += baseline_rows(setup, experiment, corpora) if ratio != 1 else []
    earlier = f"model == '{NAME}' or train == 'news+post' and ratio != '1'"
    record("domains", pd.DataFrame(rows), CELL, f"corpus == '{source}' and ({earlier})")

    held_out, names = outcome.validation([PCL]), [source, *experiment.recipe.also_validate]
    area, place = {"roc_auc": measure_of(held_out, [PCL], "roc_auc")}, held_out.rows.index
    areas = {
        views.get(name, name): held_out.values(area, np.isin(place.get_level_values(0), number))
        for number, name in enumerate(dict.fromkeys(names))
    }
    marks = {"corpus": source, "commit": commit()}
    write_json(RESULTS / "domains/general_validation.json", {**areas, **marks})
    page(params)

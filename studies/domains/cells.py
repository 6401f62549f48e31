"""Training one model on one setup, and recording a cell for each of the setup's tests."""

from dataclasses import replace

import pandas as pd

from pcl_detect.training.experiment import Experiment
from studies.domains.experiments import UnavailableError, experiment_of
from studies.domains.plan import CELL_KEY, Setup
from studies.domains.rows import SetupScorer
from studies.domains.search import best_candidate
from studies.domains.settings import FOLDER, Settings
from studies.domains.views import Views
from studies.provenance import record_provenance
from studies.results import read_table, record_rows
from studies.scores import Row, fit_cell, run_columns

_UNAVAILABLE_KEY = ["test", "train", "ratio", "shots"]


def run_setup(setup: Setup, model: str, views: Views) -> None:
    """A setup that the copies at hand cannot give its rows is recorded as unavailable."""
    print(f"{model}: {setup.name}", flush=True)
    settings = views.settings
    try:
        experiment, chosen = _experiment_and_choice(setup, model, views)
    except UnavailableError as reason:
        _record_unavailable(setup, settings.corpus, str(reason))
        return

    outcome = fit_cell(settings.main, experiment)
    scorer = SetupScorer(setup, experiment, views)
    rows = scorer.model_rows({"model": model, "chosen": chosen}, outcome)
    if _brings_the_baselines(model, settings):
        rows += scorer.baseline_rows()

    _record_cells(setup, pd.DataFrame(rows))
    _forget_unavailable(setup, settings.corpus)
    run_hash = run_columns(outcome)["hash"]
    record_provenance("domains", settings.corpus, run_hash, settings.params_and_code())


def _experiment_and_choice(setup: Setup, model: str, views: Views) -> tuple[Experiment, str]:
    """The experiment to train, and its `chosen` column: `recipe=cpu`, or such as `c=0.3`."""
    settings = views.settings
    search = settings.study.classical.get(model)
    if not search:
        experiment = experiment_of(setup, settings.transformer_recipe(model), views)
        return experiment, f"recipe={settings.transformers.recipe}"

    experiment = experiment_of(setup, search.recipe, views)
    best = best_candidate(search, experiment, settings)
    chosen = f"{search.key}={search.values[best]:g}"
    return replace(experiment, recipe=search.candidates()[best]), chosen


def _brings_the_baselines(model: str, settings: Settings) -> bool:
    """They are scored once for each setup, with the first classical model if there is one."""
    classical = list(settings.study.classical)
    return not classical or model == classical[0]


def _record_cells(setup: Setup, cells: pd.DataFrame) -> None:
    if setup.shots:
        record_rows("domains/few_shot", cells.assign(shots=setup.shots), [*CELL_KEY, "shots"])
    elif setup.truncated:
        record_rows("domains/truncated", cells, CELL_KEY)
    else:
        record_rows("domains", cells.merge(_published_f1(), how="left"), CELL_KEY)


def _published_f1() -> pd.DataFrame:
    """The thesis's figure for each of its cells. It says nothing about another news corpus."""
    printed = read_table(FOLDER / "published.csv")
    return printed[CELL_KEY].assign(corpus="dpm", published=printed["f1"])


def _setup_columns(setup: Setup, corpus: str) -> Row:
    return {"train": setup.train, "ratio": setup.ratio, "shots": setup.shots, "corpus": corpus}


def _record_unavailable(setup: Setup, corpus: str, reason: str) -> None:
    rows = pd.DataFrame({"test": setup.tests, "reason": reason, **_setup_columns(setup, corpus)})
    record_rows("domains/unavailable", rows, _UNAVAILABLE_KEY)


def _forget_unavailable(setup: Setup, corpus: str) -> None:
    """A fuller copy of a corpus can make a setup available that was not."""
    columns = _setup_columns(setup, corpus)
    of_this_setup = " and ".join(f"{column} == '{value}'" for column, value in columns.items())
    no_rows = pd.DataFrame(columns=["test", *columns, "reason"])
    record_rows("domains/unavailable", no_rows, _UNAVAILABLE_KEY, dropping=of_this_setup)

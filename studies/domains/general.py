"""The main params' `general` entry, scored as cells of the study.

Its experiments are planned just as the main pipeline plans them. The detector's folder and
metrics/general.json are the main pipeline's to write, and this module leaves them alone.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import write_json
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Params
from pcl_detect.corpora.schema import write_corpus
from pcl_detect.corpora.sources import SOURCES
from pcl_detect.training.entry import trained_on
from pcl_detect.training.fitting.entry_settings import corpora_of
from pcl_detect.training.fitting.experiment import DEV
from pcl_detect.training.fitting.fit import fitted
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.outcome import Outcome
from stages.common import CORPUS, SPLIT, store_of
from stages.download import gather_all
from studies.command import pick
from studies.domains.experiments import ratio_of, training_rows
from studies.domains.plan import BALANCED, CELL_KEY, Setup
from studies.domains.rows import SetupScorer
from studies.domains.settings import GENERAL, Settings
from studies.domains.views import Views
from studies.results import RESULTS, record_rows, recorded_hashes, study_commit
from studies.scores import hash_of, measure_of


def run_general(settings: Settings) -> None:
    params = settings.main
    pick("entry in params.yaml", GENERAL, params.model)
    if not SPLIT.exists():
        raise PclError("Run `dvc repro split` first.")

    with TemporaryDirectory() as scratch:
        experiments = _planner_of(params, Path(scratch)).members(GENERAL)
    run_hash = "+".join(hash_of(params, each) for each in experiments.values())
    if run_hash not in recorded_hashes("domains"):
        with fitted(experiments, store_of(params)) as runs:
            outcome = Outcome.of(params.model[GENERAL], experiments, runs)
            _record_validation(outcome, settings.corpus)
            _record_cells(outcome, run_hash, settings)
    print(f"For the detector itself, run: dvc exp run -S 'models=[{GENERAL}]'")


def _planner_of(params: Params, scratch: Path) -> Planner:
    """With the entry's other corpora in `scratch`, as data/corpora has only those of `models`."""
    _, *others = corpora_of(params.model_copy(update={"models": [GENERAL]}))
    gather_all(params, others, scratch)
    for name in others:
        write_corpus(SOURCES[name].read(scratch, params.corpus), scratch / f"{name}.parquet")
    return Planner.of_files(params, CORPUS, SPLIT, scratch)


def _view_of(name: str, news: str) -> str:
    """The study's name for what the main pipeline calls a corpus or a test."""
    return {news: "news", DEV: "news", "talkdown": "post"}.get(name, name)


def _record_cells(outcome: Outcome, run_hash: str, settings: Settings) -> None:
    experiment, news = outcome.members[0].experiment, settings.corpus
    setup = Setup(
        train="+".join(_view_of(corpus, news) for corpus in trained_on(settings.main, GENERAL)),
        tests=tuple(_view_of(test, news) for test in experiment.tests),
        # It keeps every negative, so its ratio is whatever the corpora come to together.
        ratio=ratio_of(training_rows(experiment)),
    )
    scorer = SetupScorer(setup, experiment, Views(settings))
    rows = scorer.model_rows({"model": GENERAL}, outcome, run_hash)
    # On balanced rows, the study's own `news+post` setup has the baseline's cells.
    if setup.ratio != BALANCED:
        rows += scorer.baseline_rows()

    # The ratio is part of a cell's key, so the rows of a `general` with another ratio would stay.
    its_baselines = f"train == 'news+post' and ratio != '{BALANCED}'"
    earlier_rows = f"corpus == '{news}' and (model == '{GENERAL}' or ({its_baselines}))"
    record_rows("domains", pd.DataFrame(rows), CELL_KEY, dropping=earlier_rows)


def _record_validation(outcome: Outcome, news: str) -> None:
    """ROC AUC on each corpus's own validation rows, by which recipes for the entry are compared."""
    validation = outcome.validation([PCL])
    measures = {"roc_auc": measure_of(validation, [PCL], "roc_auc")}
    corpora = dict.fromkeys([news, *outcome.members[0].experiment.recipe.also_validate])
    # The outcome indexes each held-out row by the number of its corpus, in this order.
    corpus_numbers = validation.rows.index.get_level_values(0).to_numpy()
    figures = {
        _view_of(corpus, news): validation.values(measures, only=corpus_numbers == number)
        for number, corpus in enumerate(corpora)
    }
    origin = {"corpus": news, "commit": study_commit()}
    write_json(RESULTS / "domains/general_validation.json", {**figures, **origin})

"""Taking models through setups, and recording a cell for each test."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score

from pcl_detect.checkpoints import fingerprint
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.features.tfidf import load_matrix
from pcl_detect.files import read_json, write_json
from pcl_detect.labels import PCL
from pcl_detect.models.calibration import Scores, calibrate
from pcl_detect.models.classical_training import estimator
from pcl_detect.training.experiment import VALIDATION, Experiment
from pcl_detect.training.features import matrices_of
from pcl_detect.training.layout import Layout
from stages.common import store_of
from studies.domains.corpora import Corpora, UnavailableError, ratio_of
from studies.domains.plan import HERE, Search, Setup, load_transformers
from studies.results import read, record
from studies.scores import Row, figures_of, kept_file, marks_of, outcome_of

CELL = ["model", "train", "test", "ratio"]
ALWAYS, RULE = "baseline_always_pcl", "baseline_condesc"


def run_setup(setup: Setup, model: str, corpora: Corpora) -> None:
    print(f"{model}: {setup.name}", flush=True)
    search, settings = corpora.study.classical.get(model), load_transformers()
    recipe = search.recipe if search else settings.recipe_of(model, corpora.params)
    place = {"train": setup.train, "ratio": setup.ratio, "shots": setup.shots}
    place["corpus"], key = corpora.params.corpus.source, ["test", *place]
    try:
        experiment = corpora.experiment(setup, recipe)
    except UnavailableError as reason:
        lacking = pd.DataFrame({"test": setup.tests, "reason": str(reason), **place})
        return record("domains/unavailable", lacking, key)
    chosen = f"recipe={settings.recipe}"
    if search:
        best = _searched(experiment, search, corpora)
        experiment = replace(experiment, recipe=search.candidates()[best])
        chosen = f"{search.key}={search.values[best]:g}"
    outcome = outcome_of(corpora.params, experiment)
    marks = {"model": model, "chosen": chosen} | marks_of(outcome)
    rows = rows_of(setup, experiment, outcome.tests, marks, corpora)
    if model == next(iter(corpora.study.classical), model):
        rows += baseline_rows(setup, experiment, corpora)

    table = pd.DataFrame(rows)
    if setup.shots:
        record("domains/few_shot", table.assign(shots=setup.shots), [*CELL, "shots"])
    elif setup.truncated:
        record("domains/truncated", table, CELL)
    else:
        figures = read(HERE / "published.csv").assign(corpus="dpm", published=lambda t: t["f1"])
        record("domains", table.merge(figures[[*CELL, "corpus", "published"]], how="left"), CELL)
    available = " and ".join(f"{name} == '{value}'" for name, value in place.items())
    record("domains/unavailable", pd.DataFrame(columns=[*key, "reason"]), key, available)


def _searched(experiment: Experiment, search: Search, corpora: Corpora) -> int:
    """The candidate with the best mean F1 over folds of the training matrix that `fit` reads."""
    store, layout, study = store_of(corpora.params), Layout(experiment), corpora.study

    def fill(folder: Path) -> None:
        train, gold = layout.job.train, layout.job.train[PCL].to_numpy(np.intp)
        matrices = matrices_of(store, study.tfidf, {"train": train, **layout.held_out})
        folds = StratifiedGroupKFold(study.folds, shuffle=True, random_state=study.seed)
        given = {"X": load_matrix(matrices, "train"), "y": gold, "groups": train["group"]}
        models = (estimator(recipe, study.seed) for recipe in search.candidates())
        scores = (cross_val_score(m, **given, scoring="f1", cv=folds, n_jobs=-1) for m in models)
        write_json(folder / "f1.json", [float(each.mean()) for each in scores])

    key = fingerprint([experiment.key(""), search.model_dump(), study.folds], [Path(__file__)])
    return int(np.argmax(read_json(store.filled("searches", key, fill) / "f1.json")))


def baseline_rows(setup: Setup, experiment: Experiment, corpora: Corpora) -> list[Row]:
    parts, found = Layout(experiment).held_out, []

    def logits(model: str, part: str) -> Scores:
        accuses = parts[part]["text"].str.contains("condesc", case=False)
        return np.where(accuses | (model == ALWAYS), 1.0, -1.0)[:, None]

    # The rule reads replies, which only its own view has.
    for model in (ALWAYS, RULE) if setup.train == "post_reply" else (ALWAYS,):
        fits = calibrate(logits(model, VALIDATION), parts[VALIDATION], [PCL])
        names = experiment.tests if model == ALWAYS else [setup.train]
        tests = {name: Scorecard(parts[name], logits(model, name), fits) for name in names}
        found += rows_of(setup, experiment, tests, {"model": model}, corpora)
    return found


def rows_of(
    setup: Setup, experiment: Experiment, tests: dict[str, Scorecard], marks: Row, corpora: Corpora
) -> list[Row]:
    train, found = pd.concat(rows.table for rows in experiment.train), []
    views = dict(zip(experiment.tests, setup.tests, strict=True))
    for name, test in tests.items():
        row = marks | {"train": setup.train, "test": views[name], "ratio": setup.ratio}
        others = ["f1_tuned", "accuracy", "precision", "recall"]
        row |= figures_of(test, [PCL], ["f1", "roc_auc", "macro_f1"], others)[0]
        scored = test.rows[["id", "context", "text", PCL]].assign(score=test.logits[:, 0])
        scored["predicted"] = (scored["score"] > 0).astype(int)
        corners = np.bincount(2 * scored[PCL].astype(int) + scored["predicted"], minlength=4)
        row |= dict(zip(("tn", "fp", "fn", "tp"), corners.tolist(), strict=True))
        row |= {"train_rows": len(train), "train_ratio": ratio_of(train)}
        row |= {"test_rows": len(test.rows), "test_ratio": ratio_of(test.rows)}
        row |= corpora.copy if "post" in setup.train + views[name] else {}
        found.append(row | {"corpus": corpora.params.corpus.source})
        if "hash" in marks:
            surest = scored.sort_values("score", key=abs, ascending=False, kind="stable")
            examples = surest.groupby([PCL, "predicted"]).head(3).sort_values([PCL, "predicted"])
            examples.to_parquet(kept_file(corpora.params, f"{marks['hash']}-{views[name]}"))
    return found

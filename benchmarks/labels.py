"""`pcl train` on readers' comments: accuracy against the number of labels, and its time."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import Results, measure_process
from benchmarks.prediction import PCL_COMMAND
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import load_params
from pcl_detect.corpora.ucc import read_ucc
from pcl_detect.detector.names import STARTER
from pcl_detect.evaluation.figures import figure
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.teaching.examples import Example, corpus_of
from pcl_detect.teaching.parents import Origin
from pcl_detect.teaching.report import figures_of
from pcl_detect.teaching.school import School
from pcl_detect.teaching.train import FEWEST_OF_EACH_CLASS
from pcl_detect.training.fitting.experiment import Rows
from stages.common import PARAMS, store_of
from stages.download import gather_all

# How many labels, and how many draws of that many.
DRAWS = {200: 5, 400: 5, 800: 3, 1600: 2}
TIMED_LABELS = 400
PLOT = Path("docs/labels.png")


def _comments() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        gather_all(load_params(PARAMS), ["ucc"], raw := Path(scratch, "raw"))
        return read_ucc(raw)


def measure() -> Results:
    """What `pcl train` does, but with the comments encoded once for all the draws."""
    origin, store, comments = Origin.load(Path(STARTER)), store_of(load_params(PARAMS)), _comments()
    labelled = zip(comments["text"], comments[PCL], strict=True)
    corpus, _ = corpus_of([Example(*row, "", 1) for row in labelled], origin.manifest.keywords)
    draws = []
    for size, count in DRAWS.items():
        for seed in range(count):
            drawn = corpus.sample(size, random_state=seed).sort_index()
            if drawn[PCL].sum() < FEWEST_OF_EACH_CLASS:
                draws.append({"labels": size, "method": "refused"})
                continue
            others = corpus[~corpus["group"].isin(drawn["group"])]
            tests = {"others": Rows(corpus, others, "ucc")}
            school = School(origin, Rows(corpus, drawn, "ucc"), drawn, store, tests)
            draws.append({"labels": size, "method": school.chosen, **_on_the_others(school)})
    table = pd.DataFrame(draws)
    _plot(table.dropna())
    sizes = [
        {"labels": size, "methods": rows["method"].value_counts().to_dict()}
        | rows[["roc_auc", "f1", "flagged"]].mean().round(3).to_dict()
        for size, rows in table.groupby("labels")
    ]
    return {"labels": {"rows": len(corpus), "positives": int(corpus[PCL].sum()), "sizes": sizes}}


def _on_the_others(school: School) -> dict[str, float]:
    fits = {PCL: school.outcomes[school.chosen].calibrations[PCL]}
    logits = school.on_every_row().run.logits["others"][:, :1]
    figures = figures_of(Scorecard(school.tests["others"].table, logits, fits))
    return {name: each.value for name, each in figures.items()}


def _plot(draws: pd.DataFrame) -> None:
    with figure(PLOT, "Accuracy against the number of labels", (6, 3.6)) as canvas:
        axes = canvas.add_subplot(xscale="log", xlabel="Labelled comments, about 5% of them PCL")
        axes.set_ylabel("ROC AUC on the other comments")
        axes.plot(draws["labels"], draws["roc_auc"], ".", color="grey", label="one draw")
        axes.plot(draws.groupby("labels")["roc_auc"].mean(), "o-", label="mean")
        axes.axhline(0.5, linestyle=":", color="grey", label="guessing")
        axes.set_xticks(list(DRAWS), list(map(str, DRAWS)))
        axes.set_xticks([], minor=True)
        axes.legend(loc="lower right")


def measure_time() -> Results:
    """The two real commands on the same rows, start-up included."""
    rows = _comments().sample(TIMED_LABELS, random_state=0)[["text", PCL]]
    with tempfile.TemporaryDirectory() as scratch:
        rows.rename(columns={PCL: "label"}).to_csv(Path(scratch, "labels.csv"), index=False)
        predicting, training = (
            measure_process([PCL_COMMAND, command, "labels.csv", "-o", output], Path(scratch))
            for command, output in (("predict", "scored.csv"), ("train", "mine"))
        )
    return {
        "train_vs_predict": round(training["seconds"] / predicting["seconds"], 2),
        "teaching": {"rows": TIMED_LABELS, "train": training, "predict": predicting},
    }

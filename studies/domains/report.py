"""The study's page and plots, from its result files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_detect.evaluation.figures import confusion, figure
from pcl_detect.labels import PCL
from pcl_detect.params import Params
from stages.common import PLOTS
from studies.domains.plan import HERE
from studies.results import recorded, write_page

# The four directions of the thesis's Table A.4.
DIRECTIONS = [("news", "post"), ("news", "post_reply"), ("post", "news"), ("post_reply", "news")]
_PLOTS = PLOTS / "studies/domains"
_TRAINED = "not model.str.startswith('baseline')"


def findings(corpus: str) -> dict[str, Any]:
    names = ("few_shot", "truncated", "unavailable", "terms")
    found: dict[str, Any] = {name: recorded(f"domains/{name}", corpus) for name in names}
    cells = found["cells"] = recorded("domains", corpus)
    found["across"] = pd.DataFrame(DIRECTIONS, columns=["train", "test"]).merge(cells)
    found["home"] = cells.query("train == test and test != 'post_reply_masked'")
    away = found["across"].query(f"{_TRAINED} and ratio == 1")
    # As in the thesis, this picks by the test rows.
    best = away.loc[away.groupby(["train", "test"], sort=False)["f1"].idxmax()]
    return found | {"corpus": corpus, "away": away, "best": best}


def page(params: Params) -> None:
    write_page(Path("docs/domain-study.md"), HERE, found := findings(params.corpus.source))
    note = ", with the sample as news" * (found["corpus"] == "sample")
    note += " (TalkDown: partial copy)" * bool(found["cells"]["talkdown"].eq("partial").any())
    for name, title, height, plot, rows in (
        ("in_domain", "In-domain", 7, _bars, found["home"]),
        ("cross_domain", "Across domains", 7, _bars, found["across"]),
        ("confusion", "The highest F1 across domains", 3.8, _confusion, found["best"]),
        ("terms", "Terms by summed TF-IDF", 4.5, _terms, found["terms"]),
    ):
        if not rows.empty:
            with figure(_PLOTS / f"{name}.png", title + note, (11, height)) as canvas:
                plot(canvas, rows)


def _bars(canvas: Figure, cells: pd.DataFrame) -> None:
    names = cells["train"] + (" →\n" + cells["test"]).where(cells["train"] != cells["test"], "")
    places, groups = pd.factorize(names + "\n1:" + cells["ratio"].map("{:g}".format))
    cells = cells.assign(place=places)
    models = cells.query(_TRAINED).groupby("model", sort=False)
    always, width = cells[cells["model"] == "baseline_always_pcl"], 0.8 / len(models)
    upper, lower = canvas.subplots(2, sharex=True)
    for axes, measure, title in ((upper, "f1", "F1"), (lower, "roc_auc", "ROC AUC")):
        for number, (model, rows) in enumerate(models):
            middles = rows["place"] - 0.4 + (number + 0.5) * width
            axes.bar(middles, rows[measure], width, color=f"C{number}", alpha=0.7, label=model)
            axes.vlines(middles, rows[f"{measure}_low"], rows[f"{measure}_high"], color="black")
            if measure == "f1":
                label = "published" if number == len(models) - 1 else None
                axes.plot(middles, rows["published"], "x", color="black", label=label)
        edges = always["place"] - 0.45, always["place"] + 0.45
        axes.hlines(always[measure], *edges, color="black", linestyle="--", label="always PCL")
        axes.set(ylabel=f"{title}, with 95% interval", ylim=(0, 1))
    lower.set_xticks(np.arange(len(groups)), groups)
    canvas.legend(*upper.get_legend_handles_labels(), loc="outside lower center", ncols=5)


def _confusion(canvas: Figure, cells: pd.DataFrame) -> None:
    names = cells["train"] + " → " + cells["test"] + "\n" + cells["model"]
    counts = cells[["tn", "fp", "fn", "tp"]].to_numpy().reshape(-1, 2, 2)
    confusion(canvas, {name: {"confusion": each} for name, each in zip(names, counts, strict=True)})


def _terms(canvas: Figure, terms: pd.DataFrame) -> None:
    panels = terms.groupby(["view", PCL], sort=False)
    for axes, ((view, is_pcl), rows) in zip(canvas.subplots(1, len(panels)), panels, strict=True):
        axes.barh(rows["term"].str.replace("$", r"\$"), rows["sum"], color="lightsteelblue")
        axes.set_title(f"{view}, {'PCL' if is_pcl else 'not PCL'}")
        axes.invert_yaxis()

"""The study's pictures."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pcl_detect.evaluation.figures import confusion, figure
from pcl_detect.labels import PCL
from pcl_detect.studies.domains.findings import Findings
from pcl_detect.studies.domains.tables import trained_models


def draw_figures(folder: Path, findings: Findings) -> None:
    cells = findings.cells
    note = ", with the sample as news" if cells["corpus"].eq("sample").any() else ""
    note += " (TalkDown: partial copy)" if cells["talkdown"].eq("partial").any() else ""
    with figure(folder / "in_domain.png", f"In-domain{note}", (11, 7)) as canvas:
        _bars(canvas, findings.in_domain())
    with figure(folder / "cross_domain.png", f"Across domains{note}", (11, 7)) as canvas:
        _bars(canvas, findings.across())
    with figure(folder / "confusion.png", f"The highest F1 across domains{note}", (11, 3.8)) as c:
        matrices = {
            f"{cell.train} → {cell.test}\n{cell.model}": {
                "confusion": [[cell.tn, cell.fp], [cell.fn, cell.tp]]
            }
            for cell in findings.best().itertuples()
        }
        confusion(c, matrices)
    with figure(folder / "terms.png", f"Terms by summed TF-IDF{note}", (11, 4.5)) as canvas:
        _terms(canvas, findings.terms)


def _bars(canvas: Figure, cells: pd.DataFrame) -> None:
    names = cells["train"].where(
        cells["train"] == cells["test"], cells["train"] + " →\n" + cells["test"]
    )
    places, groups = pd.factorize(names + "\n1:" + cells["ratio"].astype(str))
    cells = cells.assign(place=places)
    models = trained_models(cells).groupby("model", sort=False)
    always, width = cells[cells["model"] == "baseline_always_pcl"], 0.8 / max(len(models), 1)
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


def _terms(canvas: Figure, terms: pd.DataFrame) -> None:
    panels = terms.groupby(["view", PCL], sort=False)
    for axes, ((view, is_pcl), rows) in zip(canvas.subplots(1, len(panels)), panels, strict=True):
        axes.barh(rows["term"].str.replace("$", r"\$"), rows["sum"], color="lightsteelblue")
        axes.set_title(f"{view}, {'PCL' if is_pcl else 'not PCL'}")
        axes.invert_yaxis()

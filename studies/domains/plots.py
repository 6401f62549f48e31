"""The four plots of docs/domain-study.md."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_detect.core.labels import PCL
from pcl_detect.evaluation.figures import confusion, figure
from stages.common import PLOTS
from studies.domains.baselines import ALWAYS_PCL, BASELINES

_FOLDER = PLOTS / "studies/domains"
_WIDTH = 11
# The share of the space between two ticks that one group's bars fill.
_GROUP_WIDTH = 0.8


def draw_plots(rows_by_plot: dict[str, pd.DataFrame], title_note: str) -> None:
    """A plot that has no rows yet is left as it is."""
    for name, title, height, draw in (
        ("in_domain", "In-domain", 7, _draw_cells),
        ("cross_domain", "Across domains", 7, _draw_cells),
        ("confusion", "The highest F1 across domains", 3.8, _draw_confusion),
        ("terms", "Terms by summed TF-IDF", 4.5, _draw_terms),
    ):
        rows = rows_by_plot[name]
        if not rows.empty:
            with figure(_FOLDER / f"{name}.png", title + title_note, (_WIDTH, height)) as canvas:
                draw(canvas, rows)


def _draw_cells(canvas: Figure, cells: pd.DataFrame) -> None:
    """F1 above and ROC AUC below, with a group of bars for each direction and ratio."""
    names = [
        _group_name(train, test, ratio)
        for train, test, ratio in cells[["train", "test", "ratio"]].itertuples(index=False)
    ]
    places, groups = pd.factorize(pd.Series(names))
    cells = cells.assign(place=places)

    upper, lower = canvas.subplots(2, sharex=True)
    _draw_bars(upper, cells, "f1", "F1")
    _draw_bars(lower, cells, "roc_auc", "ROC AUC")
    lower.set_xticks(np.arange(len(groups)), groups)
    canvas.legend(*upper.get_legend_handles_labels(), loc="outside lower center", ncols=5)


def _group_name(train: str, test: str, ratio: float) -> str:
    direction = train if train == test else f"{train} →\n{test}"
    return f"{direction}\n1:{ratio:g}"


def _draw_bars(axes: Axes, cells: pd.DataFrame, measure: str, title: str) -> None:
    """A bar for each model around its group's `place`, and a dashed line for always saying PCL."""
    per_model = cells[~cells["model"].isin(BASELINES)].groupby("model", sort=False)
    width = _GROUP_WIDTH / len(per_model)
    for number, (model, rows) in enumerate(per_model):
        middles = rows["place"] - _GROUP_WIDTH / 2 + (number + 0.5) * width
        axes.bar(middles, rows[measure], width, color=f"C{number}", alpha=0.7, label=model)
        axes.vlines(middles, rows[f"{measure}_low"], rows[f"{measure}_high"], color="black")
        # The thesis prints only F1. Only the last model's crosses get a place in the legend.
        if measure == "f1":
            label = "published" if number == len(per_model) - 1 else None
            axes.plot(middles, rows["published"], "x", color="black", label=label)

    baseline = cells[cells["model"] == ALWAYS_PCL]
    left, right = baseline["place"] - 0.45, baseline["place"] + 0.45
    axes.hlines(baseline[measure], left, right, color="black", linestyle="--", label="always PCL")
    axes.set(ylabel=f"{title}, with 95% interval", ylim=(0, 1))


def _draw_confusion(canvas: Figure, cells: pd.DataFrame) -> None:
    panels = {}
    for cell in cells.to_dict("records"):
        title = f"{cell['train']} → {cell['test']}\n{cell['model']}"
        panels[title] = {"confusion": [[cell["tn"], cell["fp"]], [cell["fn"], cell["tp"]]]}
    confusion(canvas, panels)


def _draw_terms(canvas: Figure, terms: pd.DataFrame) -> None:
    per_class = terms.groupby(["view", PCL], sort=False)
    panels = canvas.subplots(1, len(per_class))
    for axes, ((view, is_pcl), rows) in zip(panels, per_class, strict=True):
        # Matplotlib takes a dollar sign for the start of a formula.
        axes.barh(rows["term"].str.replace("$", r"\$"), rows["sum"], color="lightsteelblue")
        axes.set_title(f"{view}, {'PCL' if is_pcl else 'not PCL'}")
        axes.invert_yaxis()

"""The four plots of docs/semeval-study.md."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_detect.core.params import Beta
from pcl_detect.evaluation.figures import figure, weight_curves
from stages.common import PLOTS
from studies.semeval.comparisons import MEAN
from studies.semeval.settings import Settings

_FOLDER = PLOTS / "studies/semeval"
_WIDTH = 11
_TASK_TITLES = {"pcl": "PCL", "categories": "Categories (mean)"}
_RECIPE_SUFFIXES = {"cpu": "", "paper": ", paper recipe"}
_MEASURE_TITLES = {
    "f1": "F1 at 0.5",
    "f1_tuned": "F1, tuned",
    "average_precision": "Average precision",
}


def draw_plots(
    settings: Settings, cells: pd.DataFrame, changes: pd.DataFrame, beta_sweep: pd.DataFrame
) -> None:
    """A plot that has no rows yet is left as it is."""
    tasks = settings.study.tasks
    with figure(_FOLDER / "weight_curves.png", "Class weights before scaling") as canvas:
        weight_curves(canvas, Beta(pcl=tasks["pcl"].beta, categories=tasks["categories"].beta))

    dev = "dev of the sample" if settings.corpus == "sample" else "dev"
    if not cells.empty:
        height = 2 + 0.24 * cells["task"].value_counts().max()
        with figure(_FOLDER / "cells.png", f"Every cell on {dev}", (_WIDTH, height)) as canvas:
            _draw_cells(canvas, cells)
    if not changes.empty:
        title = f"Changes on {dev}, with paired 95% intervals"
        with figure(_FOLDER / "changes.png", title, (_WIDTH, 7)) as canvas:
            _draw_changes(canvas, changes)
    if not beta_sweep.empty:
        with figure(_FOLDER / "beta.png", f"β of ens, on {dev}", (_WIDTH, 4)) as canvas:
            _draw_beta_sweep(canvas, beta_sweep)


def _draw_cells(canvas: Figure, cells: pd.DataFrame) -> None:
    """A line for each cell: its F1 with the interval, its tuned F1, and the paper's."""
    for axes, rows in _panel_per_task(canvas, cells, "F1"):
        keyword_suffix = np.where(rows["keyword"], "", ", no keyword")
        recipe_suffix = rows["recipe"].map(_RECIPE_SUFFIXES)
        names = rows["model"] + " " + rows["weighting"] + keyword_suffix + recipe_suffix
        axes.hlines(names, rows["f1_low"], rows["f1_high"], color="C0", label="95% interval")
        axes.plot(rows["f1"], names, "o", color="C0", label=_MEASURE_TITLES["f1"])
        axes.plot(rows["f1_tuned"], names, "d", color="C1", label=_MEASURE_TITLES["f1_tuned"])
        axes.plot(rows["published"], names, "x", color="black", label="published")
        axes.invert_yaxis()
    _add_legend(canvas)


def _draw_changes(canvas: Figure, comparisons: pd.DataFrame) -> None:
    """A row of panels for each subtask, and a column for each measure."""
    per_task = comparisons.groupby("task", sort=False)
    models = list(comparisons["model"].unique())
    panels = canvas.subplots(
        len(per_task), len(_MEASURE_TITLES), squeeze=False, sharex="row", sharey="row"
    )
    for row_of_panels, (task, rows) in zip(panels, per_task, strict=True):
        names = rows["new"] + " against " + rows["old"] + rows["recipe"].map(_RECIPE_SUFFIXES)
        places, contrasts = pd.factorize(names)
        rows = rows.assign(place=places)
        for axes, (measure, title) in zip(row_of_panels, _MEASURE_TITLES.items(), strict=True):
            _draw_intervals(axes, rows[rows["measure"] == measure], models)
            axes.set_title(f"{_TASK_TITLES[str(task)]}: {title}", fontsize=10)
        row_of_panels[0].set_yticks(range(len(contrasts)), contrasts)
        row_of_panels[0].invert_yaxis()
    _add_legend(canvas)


def _draw_intervals(axes: Axes, comparisons: pd.DataFrame, models: list[str]) -> None:
    """Each model's change with its interval, stacked around its contrast's `place`."""
    for model, rows in comparisons.groupby("model", sort=False):
        number = models.index(str(model))
        heights = rows["place"] + 0.7 * ((number + 0.5) / len(models) - 0.5)
        colour, thickness = ("black", 2.5) if model == MEAN else (f"C{number}", 1)
        axes.hlines(heights, rows["low"], rows["high"], color=colour, linewidth=thickness)
        axes.plot(rows["change"], heights, "o", color=colour, markersize=4, label=model)
    axes.axvline(0, color="grey", linewidth=1)


def _draw_beta_sweep(canvas: Figure, sweep: pd.DataFrame) -> None:
    for axes, rows in _panel_per_task(canvas, sweep, "β (bands are 95% intervals)"):
        # The number of nines in β, which spaces 0.9, 0.99 and 0.999 evenly.
        nines = -np.log10(1 - rows["beta"])
        for number, (measure, title) in enumerate(_MEASURE_TITLES.items()):
            low, high = rows[f"{measure}_low"], rows[f"{measure}_high"]
            axes.fill_between(nines, low, high, color=f"C{number}", alpha=0.1)
            axes.plot(nines, rows[measure], "o-", color=f"C{number}", label=title)
        axes.set_xticks(nines, [f"{beta:g}" for beta in rows["beta"]])
    _add_legend(canvas)


def _panel_per_task(
    canvas: Figure, cells: pd.DataFrame, x_label: str
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    tasks = [task for task in _TASK_TITLES if cells["task"].eq(task).any()]
    for place, task in enumerate(tasks, start=1):
        axes = canvas.add_subplot(1, len(tasks), place, title=_TASK_TITLES[task], xlabel=x_label)
        axes.grid(alpha=0.3)
        yield axes, cells[cells["task"] == task]


def _add_legend(canvas: Figure) -> None:
    """One legend below all panels, taken from the first."""
    handles, names = canvas.axes[0].get_legend_handles_labels()
    canvas.legend(handles, names, loc="outside lower center", ncols=len(names))

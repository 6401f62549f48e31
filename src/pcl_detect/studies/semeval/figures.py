"""The study's pictures."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_detect.evaluation.figures import figure, weight_curves
from pcl_detect.params import Beta
from pcl_detect.studies.semeval.findings import Findings
from pcl_detect.studies.semeval.tables import MEAN

_TASKS = {"pcl": "PCL", "categories": "Categories (mean)"}
_MEASURES = {"f1": "F1 at 0.5", "f1_tuned": "F1, tuned", "average_precision": "Average precision"}


def draw_figures(folder: Path, findings: Findings, beta: Beta) -> None:
    cells = findings.cells
    where = "dev of the sample" if cells["corpus"].eq("sample").any() else "dev"
    with figure(folder / "weight_curves.png", "Class weights before scaling") as canvas:
        weight_curves(canvas, beta)
    height = 2 + 0.24 * cells["task"].value_counts().max()
    with figure(folder / "cells.png", f"Every cell on {where}", (11, height)) as canvas:
        _cells(canvas, cells)
    if not (tests := findings.comparisons.query("old in ('none', 'no keyword')")).empty:
        title = f"Changes on {where}, with paired 95% intervals"
        with figure(folder / "changes.png", title, (11, 7)) as canvas:
            _changes(canvas, tests)
    if not (sweep := findings.repeated("beta")).empty:
        with figure(folder / "beta.png", f"β of ens, on {where}", (11, 4)) as canvas:
            _sweep(canvas, sweep)


def _cells(canvas: Figure, cells: pd.DataFrame) -> None:
    for axes, rows in _per_task(canvas, cells):
        names = rows["model"] + " " + rows["weighting"]
        names += np.where(rows["keyword"], "", ", no keyword")
        names += np.where(rows["recipe"] == "cpu", "", ", paper recipe")
        axes.hlines(names, rows["f1_low"], rows["f1_high"], color="C0", label="95% interval")
        axes.plot(rows["f1"], names, "o", color="C0", label=_MEASURES["f1"])
        axes.plot(rows["f1_tuned"], names, "d", color="C1", label=_MEASURES["f1_tuned"])
        axes.plot(rows["published"], names, "x", color="black", label="published")
        axes.set_xlabel("F1")
        axes.invert_yaxis()
    _legend(canvas)


def _changes(canvas: Figure, tests: pd.DataFrame) -> None:
    tasks = tests.groupby("task", sort=False)
    grid = canvas.subplots(len(tasks), len(_MEASURES), squeeze=False, sharex="row", sharey="row")
    for line, (task, of_task) in zip(grid, tasks, strict=True):
        several = of_task["recipe"].nunique() > 1
        names = of_task["new"] + " against " + of_task["old"]
        names += (", " + of_task["recipe"]) if several else ""
        places, contrasts = pd.factorize(names)
        of_task = of_task.assign(place=places)
        models = list(tests["model"].unique())
        for axes, (measure, title) in zip(line, _MEASURES.items(), strict=True):
            for model, rows in of_task[of_task["measure"] == measure].groupby("model", sort=False):
                number = models.index(model)
                height = rows["place"] + 0.7 * ((number + 0.5) / len(models) - 0.5)
                colour, width = ("black", 2.5) if model == MEAN else (f"C{number}", 1)
                axes.hlines(height, rows["low"], rows["high"], color=colour, linewidth=width)
                axes.plot(rows["change"], height, "o", color=colour, markersize=4, label=model)
            axes.axvline(0, color="grey", linewidth=1)
            axes.set_title(f"{_TASKS[str(task)]}: {title}", fontsize=10)
        line[0].set_yticks(range(len(contrasts)), contrasts)
        line[0].invert_yaxis()
    _legend(canvas)


def _sweep(canvas: Figure, sweep: pd.DataFrame) -> None:
    for axes, rows in _per_task(canvas, sweep):
        # The nines in β, which spaces 0.9, 0.99 and 0.999 evenly.
        nines = -np.log10(1 - rows["beta"])
        for number, (measure, name) in enumerate(_MEASURES.items()):
            ends = rows[f"{measure}_low"], rows[f"{measure}_high"]
            axes.fill_between(nines, *ends, color=f"C{number}", alpha=0.1)
            axes.plot(nines, rows[measure], "o-", color=f"C{number}", label=name)
        axes.set_xticks(nines, [f"{beta:g}" for beta in rows["beta"]])
        axes.set_xlabel("β (bands are 95% intervals)")
    _legend(canvas)


def _per_task(canvas: Figure, cells: pd.DataFrame) -> list[tuple[Axes, pd.DataFrame]]:
    tasks = [task for task in _TASKS if cells["task"].eq(task).any()]
    panels = []
    for place, task in enumerate(tasks, start=1):
        axes = canvas.add_subplot(1, len(tasks), place, title=_TASKS[task], axisbelow=True)
        axes.grid(alpha=0.3)
        panels.append((axes, cells[cells["task"] == task]))
    return panels


def _legend(canvas: Figure) -> None:
    handles, names = canvas.axes[0].get_legend_handles_labels()
    canvas.legend(handles, names, loc="outside lower center", ncols=len(names))

"""The study's page and plots, from its result files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcl_detect.evaluation.figures import figure, weight_curves
from pcl_detect.params import Beta, Params
from stages.common import PLOTS
from studies.results import recorded, write_page
from studies.semeval.cells import published
from studies.semeval.comparisons import MEAN
from studies.semeval.plan import CELL, HERE, Study, cells_of, load_study

_TASKS = {"pcl": "PCL", "categories": "Categories (mean)"}
_RECIPES = {"cpu": "", "paper": ", paper recipe"}
_MEASURES = {"f1": "F1 at 0.5", "f1_tuned": "F1, tuned", "average_precision": "Average precision"}


def findings(study: Study, corpus: str) -> dict[str, Any]:
    cells, tests = recorded("semeval", corpus), recorded("semeval/comparisons", corpus)
    found: dict[str, Any] = {"corpus": corpus, "cells": cells, "tests": tests}
    for varies in ("seed", "beta"):
        again = recorded("semeval/variations", corpus).query(f"varies == '{varies}'")
        first = cells.merge(again[[*CELL, "recipe"]].drop_duplicates())
        found[f"{varies}s"] = pd.concat([first, again]).sort_values(varies, kind="stable")
    paper = [cell for cell in cells_of(study) if cell.recipe == "paper"]
    return found | {"planned": [(cell, published(cell, corpus)) for cell in paper]}


def page(params: Params) -> None:
    found = findings(study := load_study(), params.corpus.source)
    write_page(Path("docs/semeval-study.md"), HERE, found)
    folder, cells = PLOTS / "studies/semeval", found["cells"]
    where = "dev of the sample" if found["corpus"] == "sample" else "dev"
    with figure(folder / "weight_curves.png", "Class weights before scaling") as canvas:
        weight_curves(canvas, Beta(**{name: task.beta for name, task in study.tasks.items()}))
    height = 2 + 0.24 * max(cells["task"].value_counts(), default=0)
    changes = found["tests"].query("old in ('none', 'no keyword')")
    for name, title, size, plot, rows in (
        ("cells", f"Every cell on {where}", height, _cells, cells),
        ("changes", f"Changes on {where}, with paired 95% intervals", 7, _changes, changes),
        ("beta", f"β of ens, on {where}", 4, _sweep, found["betas"]),
    ):
        if not rows.empty:
            with figure(folder / f"{name}.png", title, (11, size)) as canvas:
                plot(canvas, rows)
                handles, names = canvas.axes[0].get_legend_handles_labels()
                canvas.legend(handles, names, loc="outside lower center", ncols=len(names))


def _cells(canvas: Figure, cells: pd.DataFrame) -> None:
    for axes, rows in _per_task(canvas, cells, "F1"):
        names = rows["model"] + " " + rows["weighting"]
        names += np.where(rows["keyword"], "", ", no keyword") + rows["recipe"].map(_RECIPES)
        axes.hlines(names, rows["f1_low"], rows["f1_high"], color="C0", label="95% interval")
        axes.plot(rows["f1"], names, "o", color="C0", label=_MEASURES["f1"])
        axes.plot(rows["f1_tuned"], names, "d", color="C1", label=_MEASURES["f1_tuned"])
        axes.plot(rows["published"], names, "x", color="black", label="published")
        axes.invert_yaxis()


def _changes(canvas: Figure, tests: pd.DataFrame) -> None:
    tasks, models = tests.groupby("task", sort=False), list(tests["model"].unique())
    grid = canvas.subplots(len(tasks), len(_MEASURES), squeeze=False, sharex="row", sharey="row")
    for line, (task, of_task) in zip(grid, tasks, strict=True):
        names = of_task["new"] + " against " + of_task["old"]
        places, contrasts = pd.factorize(names + of_task["recipe"].map(_RECIPES))
        for axes, (measure, title) in zip(line, _MEASURES.items(), strict=True):
            shown = of_task.assign(place=places)[of_task["measure"] == measure]
            for model, rows in shown.groupby("model", sort=False):
                height = rows["place"] + 0.7 * ((models.index(model) + 0.5) / len(models) - 0.5)
                colour, width = ("black", 2.5) if model == MEAN else (f"C{models.index(model)}", 1)
                axes.hlines(height, rows["low"], rows["high"], color=colour, linewidth=width)
                axes.plot(rows["change"], height, "o", color=colour, markersize=4, label=model)
            axes.axvline(0, color="grey", linewidth=1)
            axes.set_title(f"{_TASKS[str(task)]}: {title}", fontsize=10)
        line[0].set_yticks(range(len(contrasts)), contrasts)
        line[0].invert_yaxis()


def _sweep(canvas: Figure, sweep: pd.DataFrame) -> None:
    for axes, rows in _per_task(canvas, sweep, "β (bands are 95% intervals)"):
        # The nines in β, which spaces 0.9, 0.99 and 0.999 evenly.
        nines = -np.log10(1 - rows["beta"])
        for number, (measure, name) in enumerate(_MEASURES.items()):
            ends = rows[f"{measure}_low"], rows[f"{measure}_high"]
            axes.fill_between(nines, *ends, color=f"C{number}", alpha=0.1)
            axes.plot(nines, rows[measure], "o-", color=f"C{number}", label=name)
        axes.set_xticks(nines, [f"{beta:g}" for beta in rows["beta"]])


def _per_task(canvas: Figure, cells: pd.DataFrame, x: str) -> Iterator[tuple[Axes, pd.DataFrame]]:
    tasks = [task for task in _TASKS if cells["task"].eq(task).any()]
    for place, task in enumerate(tasks, start=1):
        axes = canvas.add_subplot(1, len(tasks), place, title=_TASKS[task], xlabel=x)
        axes.grid(alpha=0.3)
        yield axes, cells[cells["task"] == task]

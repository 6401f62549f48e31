"""Every figure and verdict that docs/semeval-study.md states, from the study's result files."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import sqrt
from pathlib import Path

import pandas as pd

from studies.pages import Findings, write_page
from studies.results import recorded_rows
from studies.scores import Row
from studies.semeval.comparisons import MEAN
from studies.semeval.plan import CELL_KEY, PAPER_KEY, WEIGHTINGS, cells_of
from studies.semeval.plots import draw_plots
from studies.semeval.settings import FOLDER, Settings

PAGE = Path("docs/semeval-study.md")
_RELATIONS = {"better": "better than", "worse": "worse than", "within noise": "within noise of"}


@dataclass(frozen=True)
class Results:
    """The rows of one corpus in the study's result files."""

    cells: pd.DataFrame
    comparisons: pd.DataFrame
    variations: pd.DataFrame

    def sweep(self, varies: str) -> pd.DataFrame:
        """The variations of `seed` or `beta` with the cells that they vary, in its order."""
        variations = self.variations[self.variations["varies"] == varies]
        originals = self.cells.merge(variations[CELL_KEY].drop_duplicates())
        return pd.concat([originals, variations]).sort_values(varies, kind="stable")

    @property
    def plotted_changes(self) -> pd.DataFrame:
        """What each weighting adds to none, and what the keyword adds."""
        return self.comparisons.query("old in ('none', 'no keyword')")


def load_results(corpus: str) -> Results:
    return Results(
        cells=recorded_rows("semeval", corpus),
        comparisons=recorded_rows("semeval/comparisons", corpus),
        variations=recorded_rows("semeval/variations", corpus),
    )


def write_page_and_plots(settings: Settings) -> None:
    results = load_results(settings.corpus)
    write_page(PAGE, FOLDER, findings_of(results, settings))
    draw_plots(settings, results.cells, results.plotted_changes, results.sweep("beta"))


def findings_of(results: Results, settings: Settings) -> Findings:
    paper_cells = results.cells.query("recipe == 'paper'")
    between_recipes = results.comparisons.query("new == 'paper' and measure == 'f1'")
    return {
        "corpus": settings.corpus,
        "answers": _answers(results.comparisons),
        "against_published": list(_against_published(results.cells.query("recipe == 'cpu'"))),
        "confirmed": list(_against_published(paper_cells)),
        "weightings": WEIGHTINGS,
        "paper_rows": list(_paper_rows(paper_cells)),
        "paper_cells_not_run": list(_paper_cells_not_run(paper_cells, settings)),
        "paper_tests": list(_paper_tests(results.comparisons)),
        "between_recipes": between_recipes[between_recipes["model"] != MEAN].to_dict("records"),
        "seeds": _spread_over_seeds(results.sweep("seed")),
        "has_plot": {
            "changes": not results.plotted_changes.empty,
            "cells": not results.cells.empty,
            "beta": not results.sweep("beta").empty,
        },
    }


def _paper_rows(cells: pd.DataFrame) -> Iterator[Row]:
    """Yield each row of the paper's Tables 2 and 3 that has run, with its cells by weighting."""
    for (task, model), own in cells[cells["keyword"]].groupby(["task", "model"]):
        yield {"task": task, "model": model, "cells": own.set_index("weighting").to_dict("index")}


def _each_contrast_once(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Keep the mean over the models, or the only model that has the contrast."""
    return comparisons.sort_values("pairs", kind="stable").drop_duplicates(
        ["recipe", "task", "new", "old", "measure"], keep="last"
    )


def _answers(comparisons: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each of the page's questions, a sentence for each subtask that can answer it."""
    overall = _each_contrast_once(comparisons)
    questions = {
        "weighting": "old == 'none' and measure == 'f1'",
        "which_weighting": "old in ('ins', 'isns') and measure == 'f1'",
        "weighting_once_tuned": "old == 'none' and measure == 'f1_tuned'",
        "keyword": "new == 'keyword' and measure == 'f1'",
    }
    answers = {}
    for (question, query), recipe in product(questions.items(), ("cpu", "paper")):
        per_task = overall[overall["recipe"] == recipe].query(query).groupby("task", sort=False)
        answers[question if recipe == "cpu" else f"paper_{question}"] = {
            str(task): _verdicts(rows) for task, rows in per_task
        }
    return answers


def _verdicts(comparisons: pd.DataFrame) -> str:
    """Such as "`isns` and `ens` are better than `none`; `ins` is within noise of `none`"."""
    clauses = []
    for (verdict, old), alike in comparisons.groupby(["verdict", "old"]):
        *others, last = (f"`{new}`" for new in alike["new"])
        subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
        clauses.append(f"{subject} {_RELATIONS[str(verdict)]} `{old}`")
    return "; ".join(clauses)


def _against_published(cells: pd.DataFrame) -> Iterator[Row]:
    """For each subtask, how often the paper's F1 lies inside, above and below our interval."""
    comparable = cells.dropna(subset=["published"])
    for task, rows in comparable.groupby("task", sort=False):
        above = (rows["published"] > rows["f1_high"]).sum()
        below = (rows["published"] < rows["f1_low"]).sum()
        inside = len(rows) - above - below
        yield {"task": task, "cells": len(rows), "inside": inside, "above": above, "below": below}


def _paper_cells_not_run(paper_cells: pd.DataFrame, settings: Settings) -> Iterator[Row]:
    finished = set(paper_cells[PAPER_KEY].itertuples(index=False, name=None))
    for cell in cells_of(settings.study):
        key = tuple(getattr(cell, column) for column in PAPER_KEY)
        if cell.recipe == "paper" and key not in finished:
            yield {"group": (cell.task, cell.model)}


def _paper_tests(comparisons: pd.DataFrame) -> Iterator[dict[str, Row]]:
    """For each weighting of `paper` cells, its comparisons with none by measure."""
    tests = _each_contrast_once(comparisons).query("recipe == 'paper' and old == 'none'")
    for _, pair in tests.groupby(["task", "new"]):
        yield {str(name): dict(row) for name, row in pair.set_index("measure").iterrows()}


def _spread_over_seeds(sweep: pd.DataFrame) -> Row | None:
    if sweep.empty:
        return None
    deviation = sqrt(sweep.groupby("weighting")["f1"].var().mean())
    return {
        "model": sweep["model"].iloc[0],
        "count": sweep["seed"].nunique(),
        "deviation": deviation,
        # The difference of two runs has √2 times the deviation, and 95% of it lies within 1.96.
        "widest_gap": 1.96 * sqrt(2) * deviation,
    }

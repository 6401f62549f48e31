"""The study's questions, as paired bootstrap tests between cells.

A *contrast* is a question such as "`ens` against `none`". A *pair* is two cells that differ in just
that, the `new` one and the `old` one. A *comparison* tests one contrast on one measure, either for
one model's pair or for the mean over all models' pairs.

Every cell is scored on the same resamples of dev. So the difference between two cells' bootstrap
draws is the bootstrap of their difference, and no cell has to be scored again.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from itertools import combinations

import numpy as np
import pandas as pd

from pcl_detect.core.params import Params
from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.evaluation.paired import Difference
from studies.results import record_rows, recorded_rows
from studies.scores import Row
from studies.semeval.draws import Draws, saved_draws
from studies.semeval.plan import CELL_KEY, WEIGHTINGS

# The measures that get an interval, and on which cells are compared.
COMPARED_MEASURES = ["f1", "f1_tuned", "average_precision"]
# In place of a model's name, for the mean change over the models. No model can be called so.
MEAN = "(mean)"

_COMPARISON_KEY = ["task", "recipe", "model", "new", "old", "measure"]
_DIFFERENCE_COLUMNS = [field.name for field in fields(Difference)]
_COLUMNS = [*_COMPARISON_KEY, "pairs", *_DIFFERENCE_COLUMNS, "published_change"]


@dataclass(frozen=True)
class _Contrast:
    new: str
    old: str
    # A row for each pair: the new cell's columns, and the old cell's with `_old` after their names.
    pairs: pd.DataFrame


def record_comparisons(params: Params) -> None:
    """A comparison stays as it is committed, unless all of its cells have their draws."""
    corpus = params.corpus.source
    cells = recorded_rows("semeval", corpus)
    comparisons = compare_cells(cells, saved_draws(cells["hash"])).assign(corpus=corpus)
    record_rows("semeval/comparisons", comparisons, _COMPARISON_KEY)


def compare_cells(cells: pd.DataFrame, draws: Draws) -> pd.DataFrame:
    """A row for each comparison whose every cell has draws."""
    rows = []
    for contrast in _contrasts(cells):
        for subject, pairs in _subjects(contrast.pairs):
            if not {*pairs["hash"], *pairs["hash_old"]} <= draws.keys():
                continue
            question = subject | {"new": contrast.new, "old": contrast.old}
            rows += [question | _compared(pairs, measure, draws) for measure in COMPARED_MEASURES]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _contrasts(cells: pd.DataFrame) -> Iterator[_Contrast]:
    for old, new in combinations(WEIGHTINGS, 2):
        yield _Contrast(new, old, _pairs(cells, "weighting", new, old))
    yield _Contrast("keyword", "no keyword", _pairs(cells, "keyword", new=True, old=False))
    # The paper printed one figure for both sides of such a pair, so it has no change to show.
    between_recipes = _pairs(cells, "recipe", new="paper", old="cpu").assign(published=np.nan)
    yield _Contrast("paper", "cpu", between_recipes)


def _pairs(cells: pd.DataFrame, column: str, new: object, old: object) -> pd.DataFrame:
    """The pairs of cells that have these two values in `column`, and are otherwise alike."""
    alike_in = [name for name in CELL_KEY if name != column]
    new_cells, old_cells = cells[cells[column] == new], cells[cells[column] == old]
    return new_cells.merge(old_cells, on=alike_in, suffixes=("", "_old"))


def _subjects(pairs: pd.DataFrame) -> Iterator[tuple[Row, pd.DataFrame]]:
    """Within each subtask and recipe: each model's pairs, and all models' if there are several."""
    for (task, recipe), of_all_models in pairs.groupby(["task", "recipe"], sort=False):
        per_model = of_all_models.groupby("model", sort=False)
        for model, of_model in per_model:
            yield {"task": task, "recipe": recipe, "model": model}, of_model
        if len(per_model) > 1:
            yield {"task": task, "recipe": recipe, "model": MEAN}, of_all_models


def _compared(pairs: pd.DataFrame, measure: str, draws: Draws) -> Row:
    new_draws = np.mean([draws[run_hash][measure] for run_hash in pairs["hash"]], axis=0)
    old_draws = np.mean([draws[run_hash][measure] for run_hash in pairs["hash_old"]], axis=0)
    difference = Difference.of(_mean_change(pairs, measure), new_draws - old_draws)
    return {
        "measure": measure,
        "pairs": len(pairs),
        **asdict(difference),
        # The paper prints only F1.
        "published_change": _mean_change(pairs, "published") if measure == "f1" else None,
    }


def _mean_change(pairs: pd.DataFrame, column: str) -> float:
    """NaN if any cell lacks the figure."""
    changes = pairs[column] - pairs[f"{column}_old"]
    return round(float(changes.mean(skipna=False)), DECIMALS)

"""How deep a trunk the phrase head needs: accuracy on folds of train, against speed."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.common import Results
from benchmarks.prediction import Work, rows_per_second
from pcl_detect.core.params import Committee, Phrases, load_params
from pcl_detect.evaluation.results import write_results
from pcl_detect.training.assembly import scorer_of
from pcl_detect.training.cross_validation import fold_scores
from pcl_detect.training.fitting.fit import fitted
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.outcome import Member, Outcome
from stages.common import CORPUS, OTHER_CORPORA, PARAMS, SPLIT, store_of
from studies.results import study_commit

LAYERS = ((2,), (3,), (4,), (6,), (8,), (10,), (2, 3), (3, 4), (4, 6), (6, 10))
ROWS = 128
FOLDS = 3
METHOD = "benchmarks.depth: mean of three folds of train, one seed"
TABLE = Path("metrics/ablations/trunk_depth.csv")


def outcomes(held: ExitStack) -> dict[tuple[int, ...], Outcome]:
    """A head on each layer, with the settings of `phrases`. Two layers average their logits."""
    params = load_params(PARAMS)
    recipe = params.model["phrases"]
    assert isinstance(recipe, Phrases)
    entries = {
        f"layer_{depth}": recipe.model_copy(
            update={
                "encoder": recipe.encoder.model_copy(update={"frozen_layers": depth}),
                "lower_layers": [],
            }
        )
        # From the deepest, whose pass keeps the others' states too.
        for depth in sorted({depth for layers in LAYERS for depth in layers}, reverse=True)
    }
    validation = params.validation.model_copy(update={"folds": FOLDS})
    changes = {"model": entries, "models": list(entries), "validation": validation}
    params = params.model_copy(update=changes)
    planner = Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA)
    store, members = store_of(params), []
    for entry in entries:
        for name, planned in planner.members(entry).items():
            experiment = replace(planned, tests={}, checks={})
            runs = held.enter_context(fitted({name: experiment}, store))
            members.append(Member(name, experiment, runs[name]))
    mixes = {layers: [f"layer_{depth}" for depth in layers] for layers in LAYERS}
    return {
        layers: Outcome(
            Committee(kind="committee", members=names), [m for m in members if m.entry in names]
        )
        for layers, names in mixes.items()
    }


def measure() -> Results:
    with ExitStack() as held:
        return _measured(outcomes(held))


def _measured(found: dict[tuple[int, ...], Outcome]) -> Results:
    sides = {str(layers[0]): _scoring(each) for layers, each in found.items() if len(layers) == 1}
    # A second head costs next to nothing beside the trunk.
    speeds = rows_per_second(sides, ROWS)
    table = pd.DataFrame(
        {"layers": " and ".join(map(str, layers)), "rows_per_second": speeds[str(max(layers))]}
        | {name: fold_scores(outcome)["mean"][name] for name in ("pcl", "categories")}
        for layers, outcome in found.items()
    )
    write_results(TABLE, table.assign(method=METHOD, commit=study_commit()))
    return {"depth": table.to_dict("records")}


def _scoring(outcome: Outcome) -> Work:
    scorer = scorer_of(outcome.members[0])
    return lambda rows: scorer.read(rows["text"].tolist(), rows["context"].tolist()).logits

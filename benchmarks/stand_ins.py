"""Detectors that are only timed. Speed depends on the network, and not on what it has learnt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import draw
from benchmarks.scratch_project import run_stage, scratch_project
from pcl_detect.core.params import load_params
from stages.common import MODELS, PARAMS

# Enough for every fold to hold some PCL.
ROWS = 400
_BRIEFLY = {"epochs": 1, "also_train": [], "also_validate": [], "also_test": []}


@contextmanager
def stand_ins(names: Sequence[str]) -> Iterator[dict[str, Path]]:
    """The folders of these entries, trained for one epoch on a few rows."""
    if not names:
        yield {}
        return
    params = load_params(PARAMS)
    recipes = {
        entry: params.model[entry].model_copy(update=_BRIEFLY)
        for name in names
        for entry in params.members_of(name)
    }
    with scratch_project(draw(ROWS), names, recipes) as project:
        for name in names:
            for stage in ("fit", "probe", "train"):
                run_stage(project, stage, name)
        yield {name: project / MODELS / name for name in names}

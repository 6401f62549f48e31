"""Where the stages read and write (dvc.yaml declares the same paths), and how they start."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pcl_detect.errors import exit_on_error
from pcl_detect.files import whole
from pcl_detect.params import Params, load_params
from pcl_detect.process import keep_freed_memory, set_up_process
from pcl_detect.training.store import Store

if TYPE_CHECKING:
    from pcl_detect.evaluation.outcome import Outcome
    from pcl_detect.plan import Planner

PARAMS = Path("params.yaml")
# These two are not declared to DVC, which would delete them before each run.
CHECKPOINTS = Path(".checkpoints")
STORE = Path("data/store")

CHECKED = Path("data/checked")
PLANS = Path("data/plans")
RAW = Path("data/raw")
CORPUS = Path("data/corpus.parquet")
OTHER_CORPORA = Path("data/corpora")
SPLIT = Path("data/split.json")
TFIDF = Path("data/tfidf")
PAIRS = Path("data/pairs")
TRUNKS = Path("data/trunks")
RUNS = Path("data/runs")
MODELS = Path("data/models")
LOSSES = Path("data/losses")
HELD_OUT = Path("data/held_out")

METRICS = Path("metrics")
PLOTS = Path("plots")


def store_of(params: Params) -> Store:
    # A queued experiment runs in a copy, and DVC tells it where the project itself is.
    root = Path(os.environ.get("DVC_ROOT", ""))
    return Store(root / STORE, root / CHECKPOINTS, params.device, params.checkpoint_seconds)


def planner_of(params: Params) -> "Planner":
    # Imported here, so that the stages that only read params do not wait for pandas.
    from pcl_detect.plan import Planner

    return Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA)


def outcome_of(planner: "Planner", name: str) -> "Outcome":
    """From the output of `fit`."""
    from pcl_detect.evaluation.outcome import Member, Outcome
    from pcl_detect.training.run import Run

    members = planner.members(name).items()
    runs = [Member(run, experiment, Run(RUNS / name / run)) for run, experiment in members]
    return Outcome(planner.params.model[name], runs)


def copy_out(stored: Path, output: Path) -> None:
    with whole(output) as draft:
        shutil.copytree(stored, draft)


def mark_checked(subject: str, content: str = "ok") -> None:
    CHECKED.mkdir(parents=True, exist_ok=True)
    (CHECKED / subject).write_bytes(f"{subject} {content}\n".encode())


def mark_unused(folder: Path) -> None:
    """DVC has no conditional stages, so a stage with nothing to make leaves this instead."""
    with whole(folder) as draft:
        draft.mkdir()
        (draft / "unused").write_bytes(b"The chosen models need nothing here.\n")


def run(stage: Callable[..., None]) -> None:
    """Call `stage` with the params and the command's arguments."""
    set_up_process()
    keep_freed_memory()
    with exit_on_error():
        stage(load_params(PARAMS), *sys.argv[1:])

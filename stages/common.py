"""Where the stages read and write (dvc.yaml declares the same paths), and how they start."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pcl_detect.core.errors import exit_on_error, warn
from pcl_detect.core.files import whole_folder
from pcl_detect.core.params import Encoder, OnEncoder, Params, load_params
from pcl_detect.core.process import keep_freed_memory, set_up_process
from pcl_detect.core.seal import copy_contents, damage_in
from pcl_detect.pipeline.outputs import refuse_foreign_files
from pcl_detect.training.store import Store

if TYPE_CHECKING:
    from pcl_detect.training.outcome import Outcome
    from pcl_detect.training.plan import Planner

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
    depths: dict[Encoder, set[int]] = {}
    for entry in params.trained_entries():
        if isinstance(recipe := params.model[entry], OnEncoder):
            depths.setdefault(recipe.encoder, set()).update(recipe.depths)
    return Store(root / STORE, root / CHECKPOINTS, params.device, params.checkpoint_seconds, depths)


def planner_of(params: Params) -> "Planner":
    # Imported here, so that the stages that only read params do not wait for pandas.
    from pcl_detect.training.plan import Planner

    return Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA)


def outcome_of(planner: "Planner", name: str) -> "Outcome":
    """From the output of `fit`. A run there that is damaged or of other params is fitted anew."""
    from pcl_detect.training.fit import fit
    from pcl_detect.training.outcome import Member, Outcome
    from pcl_detect.training.run import Run

    members = []
    for member, experiment in planner.members(name).items():
        run = Run(RUNS / name / member)
        problem = damage_in(run.folder)
        if not problem and not experiment.request.items() <= run.record.items():
            problem = "it is of other params or rows"
        if problem:
            warn(f"{run.folder} cannot be used ({problem}), so it is made again.")
            run = fit(experiment, store_of(planner.params))
        members.append(Member(member, experiment, run))
    return Outcome(planner.params.model[name], members)


def not_written_by_stages() -> list[str]:
    """Patterns, in the form of .gitignore, for whatever else may lie in a stage's output."""
    return Path(".dvcignore").read_text("utf-8").splitlines()


@contextmanager
def replacing(output: Path, foreign: list[str] | None = None) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of a stage's output on success.

    Each stage looks for users' files itself, since `dvc repro -s` skips `own_copy`.
    """
    foreign = foreign or not_written_by_stages()
    refuse_foreign_files([output], foreign)
    with whole_folder(output) as folder:
        yield folder
        # Something may have been saved there meanwhile.
        refuse_foreign_files([output], foreign)


def copy_out(stored: Path, output: Path) -> None:
    with replacing(output) as folder:
        copy_contents(stored, folder)


def mark_checked(subject: str, content: str = "ok") -> None:
    CHECKED.mkdir(parents=True, exist_ok=True)
    (CHECKED / subject).write_bytes(f"{subject} {content}\n".encode())


def mark_unused(folder: Path) -> None:
    """DVC has no conditional stages, so a stage with nothing to make leaves this instead."""
    with replacing(folder) as draft:
        (draft / "unused").write_bytes(b"The chosen models need nothing here.\n")


def run(stage: Callable[..., None]) -> None:
    """Call `stage` with the params and the command's arguments."""
    set_up_process()
    keep_freed_memory()
    with exit_on_error():
        stage(load_params(PARAMS), *sys.argv[1:])

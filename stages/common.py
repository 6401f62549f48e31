"""Where the stages read and write (dvc.yaml declares the same paths), and how they start."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pcl_detect.core.errors import exit_on_error
from pcl_detect.core.files import whole
from pcl_detect.core.params import Encoder, OnEncoder, Params, load_params
from pcl_detect.core.process import keep_freed_memory, set_up_process
from pcl_detect.core.store import Store
from pcl_detect.pipeline.outputs import refuse_foreign_files

PARAMS = Path("params.yaml")
# These two are not declared to DVC, which would delete them before each run.
CHECKPOINTS = Path(".checkpoints")
STORE = Path("data/store")

SETTINGS = Path("data/settings")
RAW = Path("data/raw")
CORPUS = Path("data/corpus.parquet")
OTHER_CORPORA = Path("data/corpora")
SPLIT = Path("data/split.json")
FEATURES = Path("data/features")
RUNS = Path("data/runs")
MODELS = Path("data/models")
HELD_OUT = Path("data/held_out")
OUT_OF_FOLD = Path("data/out_of_fold")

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


def not_written_by_stages() -> list[str]:
    """Patterns, in the form of .gitignore, for whatever else may lie in a stage's output."""
    return Path(".dvcignore").read_text("utf-8").splitlines()


@contextmanager
def replacing(output: Path, foreign: list[str] | None = None) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of a stage's output on success."""
    foreign = foreign or not_written_by_stages()
    refuse_foreign_files([output], foreign)
    with whole(output) as folder:
        folder.mkdir()
        yield folder
        # Something may have been saved there meanwhile.
        refuse_foreign_files([output], foreign)


def run(stage: Callable[..., None]) -> None:
    """Call `stage` with the params and the command's arguments."""
    set_up_process()
    keep_freed_memory()
    with exit_on_error():
        stage(load_params(PARAMS), *sys.argv[1:])

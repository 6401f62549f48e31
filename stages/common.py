"""Where the stages read and write (dvc.yaml declares the same paths), and how they start."""

import sys
from collections.abc import Callable
from pathlib import Path

from pcl_detect.errors import exit_on_error
from pcl_detect.params import load_params

PARAMS = Path("params.yaml")
# Not declared to DVC, which would delete it before each run.
CHECKPOINTS = Path(".checkpoints")

CHECKED = Path("data/checked")
RAW = Path("data/raw")
CORPUS = Path("data/corpus.parquet")
SPLIT = Path("data/split.json")
TFIDF = Path("data/tfidf")
PAIRS = Path("data/pairs")
TRUNKS = Path("data/trunks")
MODELS = Path("data/models")
LOSSES = Path("data/losses")

METRICS = Path("metrics")
PLOTS = Path("plots")


def features_of(name: str) -> tuple[Path, Path, Path]:
    return TFIDF / name, PAIRS / name, TRUNKS / name


def mark_checked(subject: str) -> None:
    CHECKED.mkdir(parents=True, exist_ok=True)
    (CHECKED / subject).write_bytes(f"{subject} ok\n".encode())


def mark_unused(folder: Path) -> None:
    """DVC has no conditional stages, so a model that needs no such features gets this instead."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "unused").write_bytes(b"This model does not use these features.\n")


def run(stage: Callable[..., None]) -> None:
    """Call `stage` with the params and the command's arguments."""
    with exit_on_error():
        stage(load_params(PARAMS), *sys.argv[1:])

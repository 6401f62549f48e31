"""`dvc exp run -S weighting=isns`, today and at the release, each in a clone of its own."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.common import Results
from pcl_detect.models.inputs import TRUNK_LINK
from stages.common import STORE, TRUNKS

RELEASE = "c69290b"
# Every stage that a new weighting leaves fresh, but for encode@roberta.
UNCHANGED = ("gold", "tfidf", "pairs", "encode@svm", "weight_curves")


def measure() -> Results:
    """It measures the last commit, not the workspace."""
    with tempfile.TemporaryDirectory() as scratch:
        theirs = _timed(_released(Path(scratch, "released")))
        ours = _timed(_today(Path(scratch, "today")))
    return {
        "experiment_vs_released": round(theirs["seconds"] / ours["seconds"], 2),
        "experiment": {"release": RELEASE, "ours": ours, "theirs": theirs},
    }


def _released(project: Path) -> Path:
    _clone(project, RELEASE)
    _run(project, "dvc", "repro", *UNCHANGED)
    # The states have the same format, and encoding them again is slow and is not timed.
    states = TRUNKS / "roberta" / (TRUNKS / "roberta" / TRUNK_LINK).read_text("utf-8").strip()
    shutil.copytree(states, project / TRUNKS / "roberta")
    _run(project, "dvc", "commit", "--force", "encode@roberta")
    return project


def _today(project: Path) -> Path:
    _clone(project, "HEAD")
    (project / STORE).mkdir()
    # What a first `dvc repro` leaves, but for the finished runs.
    for kind in ("tfidf", "pairs", "trunks", "highlighters"):
        (project / STORE / kind).symlink_to((STORE / kind).resolve())
    _run(project, "dvc", "repro", *UNCHANGED, "encode@roberta")
    return project


def _clone(project: Path, commit: str) -> None:
    subprocess.run(["git", "clone", "--quiet", ".", project], check=True)
    _run(project, "git", "switch", "--quiet", "--create", "benchmark", commit)
    for key, value in (("name", "Benchmark"), ("email", "benchmark@example.com")):
        _run(project, "git", "config", f"user.{key}", value)


def _timed(project: Path) -> Results:
    start, cpu_start = time.perf_counter(), _cpu_seconds()
    _run(project, "dvc", "exp", "run", "-S", "weighting=isns")
    seconds, cpu_seconds = time.perf_counter() - start, _cpu_seconds() - cpu_start
    return {"seconds": round(seconds, 1), "cpu_seconds": round(cpu_seconds, 1)}


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(project: Path, *command: str) -> None:
    own_code = {"PYTHONPATH": str(project / "src"), "OMP_NUM_THREADS": "1"}
    subprocess.run(command, cwd=project, env=os.environ | own_code, check=True)

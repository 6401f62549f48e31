"""`dvc exp run -S weighting=isns`, today and at the release, each in a clone of its own."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import Results
from pcl_detect.models.inputs import TRUNK_LINK
from stages.common import RUNS, STORE, TRUNKS

RELEASE = "63a7952"
# The stages that a new weighting leaves fresh, but for `encode`.
UNCHANGED = ("gold", "tfidf", "pairs", "weight_curves")

# Run by the release's own code. Its trunk and highlighter have today's format, and making them
# again is slow and is not timed, so today's are put where it looks for them.
_LEND = """
import shutil, sys
from stages.common import *
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.trunk import trunk_key
from pcl_detect.training.experiment import digest_of, key_of
from pcl_detect.training.layout import Layout

params, (states, run) = load_params(PARAMS), map(Path, sys.argv[1:])
layout = Layout(planner_of(params).members("roberta")["roberta"])
key = trunk_key(params.model["roberta"].encoder, PAIRS / "roberta", store_of(params).device)
(STORE / "trunks").mkdir()
(STORE / "trunks" / key).symlink_to(states)
parts = layout.job.train, layout.job.validation, layout.held_out["dev"]
rows = [digest_of(with_spans(part)[["text", "spans"]]) for part in parts]
(marker := STORE / "highlighters" / key_of([[key], rows, ["dev"], params.seed])).mkdir(parents=True)
for name in ("highlighter", "marks-dev"):
    shutil.copy(run / f"{name}.safetensors", marker)
"""


def measure() -> Results:
    """It measures the last commit, not the workspace."""
    with tempfile.TemporaryDirectory() as scratch:
        theirs = _timed(_released(Path(scratch, "released")))
        today = _today(Path(scratch, "today"))
        phrases = _timed(today, "-S", "models=[phrases]")
        _run(today, "git", "restore", ".")
        shutil.rmtree(today / STORE / "runs")
        shutil.rmtree(today / RUNS)
        ours = _timed(today)
    return {
        "experiment_vs_released": round(theirs["seconds"] / ours["seconds"], 2),
        "phrases_vs_released": round(theirs["seconds"] / phrases["seconds"], 2),
        "experiment": {"release": RELEASE, "ours": ours, "phrases": phrases, "theirs": theirs},
    }


def _released(project: Path) -> Path:
    _clone(project, RELEASE)
    _run(project, "dvc", "repro", *UNCHANGED)
    states = TRUNKS / "roberta" / (TRUNKS / "roberta" / TRUNK_LINK).read_text("utf-8").strip()
    lent = (str(path.resolve()) for path in (states, RUNS / "roberta/roberta"))
    _run(project, sys.executable, "-c", _LEND, *lent)
    _run(project, "dvc", "repro", "encode")
    return project


def _today(project: Path) -> Path:
    _clone(project, "HEAD")
    (project / STORE).mkdir()
    # What a first `dvc repro` leaves, but for the finished runs.
    for kind in ("tfidf", "pairs", "trunks", "highlighters"):
        (project / STORE / kind).symlink_to((STORE / kind).resolve())
    _run(project, "dvc", "repro", *UNCHANGED, "encode")
    _run(project, "git", "commit", "--quiet", "--all", "--allow-empty", "--message", "Features")
    return project


def _clone(project: Path, commit: str) -> None:
    subprocess.run(["git", "clone", "--quiet", ".", project], check=True)
    _run(project, "git", "switch", "--quiet", "--create", "benchmark", commit)
    for key, value in (("name", "Benchmark"), ("email", "benchmark@example.com")):
        _run(project, "git", "config", f"user.{key}", value)


def _timed(project: Path, *options: str) -> Results:
    start, cpu_start = time.perf_counter(), _cpu_seconds()
    _run(project, "dvc", "exp", "run", "-S", "weighting=isns", *options)
    seconds, cpu_seconds = time.perf_counter() - start, _cpu_seconds() - cpu_start
    return {"seconds": round(seconds, 1), "cpu_seconds": round(cpu_seconds, 1)}


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(project: Path, *command: str) -> None:
    own_code = {"PYTHONPATH": str(project / "src"), "OMP_NUM_THREADS": "1"}
    subprocess.run(command, cwd=project, env=os.environ | own_code, check=True)

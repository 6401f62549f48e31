"""`dvc exp run -S weighting=isns` by stage, and a `dvc repro` with nothing to do, in CPU time."""

import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import Results
from stages.common import STORE

# DVC runs each stage through $SHELL. This one notes the CPU time of the command that it is given.
_TIMING_SHELL = """
import json, os, resource, subprocess, sys
status = subprocess.call(sys.argv[-1], shell=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(os.environ["STAGE_TIMES"], "a") as log:
    print(json.dumps([os.environ["DVC_STAGE"], used.ru_utime + used.ru_stime]), file=log)
sys.exit(status)
"""


def measure() -> Results:
    """It measures the last commit, in a clone that borrows the store, after `dvc repro`."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        subprocess.run(["git", "clone", "--quiet", ".", project], check=True)
        for key, value in (("name", "Benchmark"), ("email", "benchmark@example.com")):
            _run(project, "git", "config", f"user.{key}", value)
        (project / STORE).symlink_to(STORE.resolve())
        # The cache spares it training what the workspace has trained.
        cache = Path(".dvc/cache")
        shutil.copytree(cache, project / cache)
        _run(project, "dvc", "repro")
        _run(project, "git", "commit", "--quiet", "--all", "--allow-empty", "--message", "Results")
        return {"experiment": timings(project)}


def timings(project: Path) -> Results:
    """Of a committed project whose results are fresh."""
    shutil.rmtree(project / ".dvc/cache/runs", ignore_errors=True)
    no_op = _run(project, "dvc", "repro")
    with tempfile.TemporaryDirectory() as scratch:
        shell, log = Path(scratch, "shell"), Path(scratch, "times")
        command = shlex.join([sys.executable, "-I", "-S", "-c", _TIMING_SHELL])
        shell.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        shell.chmod(0o700)
        experiment = ("dvc", "exp", "run", "-S", "weighting=isns")
        total = _run(project, *experiment, SHELL=str(shell), STAGE_TIMES=str(log))
        stages = dict(map(json.loads, log.read_text().splitlines()))
    fitting = sum(seconds for stage, seconds in stages.items() if stage.startswith("fit@"))
    return {
        "cpu_seconds": round(total, 1),
        "share_outside_fit": round(1 - fitting / total, 2),
        "by_stage": {stage: round(seconds, 1) for stage, seconds in stages.items()}
        | {"dvc": round(total - sum(stages.values()), 1)},
        "no_op_cpu_seconds": round(no_op, 1),
    }


def _run(project: Path, *command: str, **variables: str) -> float:
    """The command's CPU-seconds, on one thread and with the project's own code."""
    own = {"PYTHONPATH": str(project / "src"), "OMP_NUM_THREADS": "1"}
    before = _cpu_seconds()
    subprocess.run(command, cwd=project, env=os.environ | own | variables, check=True)
    return _cpu_seconds() - before


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime

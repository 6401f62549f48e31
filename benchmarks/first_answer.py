"""The wait for one sentence's score from a cold start, today and in the first release."""

import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import Results, detector_folder, export_of
from pcl_detect.core.files import read_json, write_json
from pcl_detect.detector.files import MANIFEST_FILE
from pcl_detect.detector.names import STARTER

RELEASE = "63a7952"
ROUNDS = 3
_CHECKOUT = Path(__file__).parents[1]
_PREDICT = ("-m", "pcl_detect", "predict", "-", "--input-format", "txt", "--model")


def measure() -> Results:
    in_both = {"roberta": detector_folder("roberta"), "roberta_int8": export_of("roberta")}
    return compare(in_both, [STARTER])


def compare(in_both: dict[str, Path], only_today: list[str]) -> Results:
    """The sides take turns, after a round that fills the caches. Each figure is a median."""
    with tempfile.TemporaryDirectory() as scratch:
        today = shutil.copytree(_CHECKOUT / "src", Path(scratch, "today"))
        sources = {"release": _released_source(Path(scratch)), "today": today}
        # As pip does when it installs them.
        compileall.compile_dir(scratch, quiet=1)
        copies = {name: _in_format_2(each, Path(scratch, name)) for name, each in in_both.items()}
        runs = {(name, side): str(copies[name]) for name in copies for side in sources}
        runs |= {(name, "today"): name for name in only_today}
        rounds = [
            {(name, side): _timed(sources[side], model) for (name, side), model in runs.items()}
            for _ in range(1 + ROUNDS)
        ]
    found: Results = {}
    for name, side in runs:
        times = zip(*(each[name, side] for each in rounds[1:]), strict=True)
        wall, cpu = (round(statistics.median(each), 2) for each in times)
        found.setdefault(name, {})[side] = {"seconds": wall, "cpu_seconds": cpu}
    shares = {
        name: round(found[name]["today"]["seconds"] / found[name]["release"]["seconds"], 2)
        for name in in_both
    }
    return {"first_answer_vs_release": shares, "first_answer": found}


def _released_source(folder: Path) -> Path:
    archive = folder / "release.zip"
    subprocess.run(["git", "archive", "-o", archive, RELEASE, "src"], cwd=_CHECKOUT, check=True)
    shutil.unpack_archive(archive, folder)
    return folder / "src"


def _in_format_2(detector: Path, copy: Path) -> Path:
    """A transformer's files and its export's are as they were, but the release refuses a 3."""
    manifest = shutil.copytree(detector, copy) / MANIFEST_FILE
    write_json(manifest, read_json(manifest) | {"format_version": 2})
    return copy


def _timed(source: Path, model: str) -> tuple[float, float]:
    before, start = _cpu_of_children(), time.perf_counter()
    subprocess.run(
        [sys.executable, *_PREDICT, model],
        input=b"It opens at six.",
        env=os.environ | {"PYTHONPATH": str(source)},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start, _cpu_of_children() - before


def _cpu_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime

"""`pcl check` against `pcl explain` on a site of many small files."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import Clock, Results, detector_folder, draw

FILES, ROUNDS = 3000, 2
# `pcl check` ends with 1 when it flags anything.
_STATUSES = {"check": (0, 1), "explain": (0,)}


def measure() -> Results:
    """The SVM scores so quickly that what each file and each call costs is not hidden."""
    return compare(detector_folder("svm"), draw(FILES)["text"].tolist())


def compare(detector: Path, paragraphs: list[str]) -> Results:
    """Each paragraph is a Markdown file. The times are of whole processes, which take turns."""
    clocks = {command: Clock() for command in _STATUSES}
    with tempfile.TemporaryDirectory() as scratch:
        (site := Path(scratch, "site")).mkdir()
        for number, paragraph in enumerate(paragraphs):
            (site / f"{number}.md").write_text(paragraph, encoding="utf-8")
        options = {"check": [], "explain": ["-o", str(Path(scratch, "page.html"))]}
        for command in ROUNDS * list(clocks):
            with clocks[command].running():
                _run(command, str(site), "--model", str(detector), *options[command])
    check, explain = (clock.seconds / ROUNDS for clock in clocks.values())
    return {
        "check_vs_explain": round(explain / check, 2),
        "checking": {
            "files": len(paragraphs),
            "check_seconds": round(check, 1),
            "explain_seconds": round(explain, 1),
        },
    }


def _run(command: str, *arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "pcl_detect", command, *arguments], capture_output=True, text=True
    )
    if done.returncode not in _STATUSES[command]:
        raise RuntimeError(f"pcl {command} failed:\n{done.stderr}")

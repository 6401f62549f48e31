"""Fail if the committed results are older than the code or params. Needs no data."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pcl_detect.core.files import read_json
from pcl_detect.core.params import Params, load_params
from pcl_detect.detector.folder import load_manifest
from pcl_detect.detector.names import SHIPPED, STARTER
from pcl_detect.training.provenance import mark_of, marks_of

README = Path("README.md")
EARLIER = "Made at an earlier commit:"


def changed_in_git(status: dict[str, list[Any]]) -> Iterator[str]:
    """What `dvc status` reports, less the data files that a fresh clone never has."""
    for stage, changes in status.items():
        for change in changes:
            if isinstance(change, dict):
                paths = [path for group in change.values() for path in group]
                yield from (f"{stage}: {p} changed" for p in paths if Path(p).parts[0] != "data")
            elif change != "always changed":
                yield f"{stage}: {change}"


def changed_upstream(stages: dict[str, Any]) -> Iterator[str]:
    """Stages that last ran on other data than its producer last wrote."""
    made = {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", [])}
    for name, stage in stages.items():
        for used in stage.get("deps", []):
            if made.get(used["path"], used["md5"]) != used["md5"]:
                yield f"{name}: ran on an older {used['path']}"


def slow_results(params: Params) -> dict[str, bool]:
    """Whether each result that is too slow to keep fresh was made by today's params and code."""
    current = {}
    for name, recipe in params.model.items():
        if recipe.hashed and name not in params.models and (path := _metrics(name)).exists():
            marks = marks_of(params, name, Path(f"metrics/predictions/{name}.csv"))
            current[name] = read_json(path).get("hash") == marks
    return current


def cross_validations(params: Params) -> dict[Path, bool]:
    files = {name: Path(f"metrics/cross_validation/{name}.csv") for name in params.model}
    return {
        path: path.read_text("utf-8").rstrip().endswith(f",{mark_of(params, name)}")
        for name, path in files.items()
        if path.exists()
    }


def studies(params: Params) -> dict[Path, bool]:
    """Their rows have hashes of their own. A project made by `pcl init` has no studies."""
    if not Path("studies").is_dir():
        return {}
    sys.path.insert(0, "")
    from studies.freshness import study_results

    return dict(study_results(params))


def readme_problems(slow: dict[str, bool]) -> Iterator[str]:
    """The README lists, on one line, the detectors whose results are of an earlier commit."""
    if not README.exists():
        return
    line = re.search(rf"{EARLIER}([^.]*)", README.read_text("utf-8"))
    listed = set(re.findall(r"`([\w-]+)`", line[1])) if line else set()
    if listed != (earlier := {name for name, current in slow.items() if not current}):
        names = ", ".join(f"`{name}`" for name in sorted(earlier)) or "none"
        yield f"{README} should say: {EARLIER} {names}."


def shipped_problems() -> Iterator[str]:
    if not (details := Path(f"metrics/details/{STARTER}.json")).exists():
        return
    if load_manifest(SHIPPED / STARTER).digest != read_json(details).get("detector"):
        yield f"The shipped {STARTER} is not the one that {details} scored. Run `make starter`."


def _metrics(name: str) -> Path:
    return Path(f"metrics/{name}.json")


def main() -> None:
    # The studies take hours, so their results carry a hash instead of having to be fresh.
    status = subprocess.check_output([sys.executable, "-m", "dvc", "status", "--json", "dvc.yaml"])
    stages = YAML(typ="safe").load(Path("dvc.lock"))["stages"]
    # The lock keeps the entries of models that were dropped from `models`.
    params = load_params(Path("params.yaml"))
    models = ["", *params.models]
    current = {name: stage for name, stage in stages.items() if name.partition("@")[2] in models}
    if problems := [*changed_in_git(json.loads(status)), *changed_upstream(current)]:
        sys.exit("\n".join(["The results are stale. Run `make repro` and commit:", *problems]))
    slow = slow_results(params)
    print("The results are fresh. These are too slow to be required so:")
    marked = {_metrics(name): is_current for name, is_current in slow.items()}
    for path, is_current in (marked | cross_validations(params) | studies(params)).items():
        print(f"  {path}: {'current' if is_current else 'made at an earlier commit'}")
    if problems := [*readme_problems(slow), *shipped_problems()]:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()

"""Fail if the committed results are older than the code or params. Needs no data."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pcl_detect.evaluation.provenance import marks_of
from pcl_detect.files import read_json
from pcl_detect.params import Params, load_params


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


def hashed_results(params: Params) -> Iterator[str]:
    """Whether the results of slow models outside `models` still match their marks."""
    for name, recipe in params.model.items():
        metrics = Path(f"metrics/{name}.json")
        if recipe.hashed and name not in params.models and metrics.exists():
            marks = marks_of(params, name, Path(f"metrics/predictions/{name}.csv"))
            state = "match" if read_json(metrics).get("hash") == marks else "are older than"
            yield f"Not required: the results of {name} {state} today's params and code."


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
    print("The results are fresh.", *hashed_results(params), sep="\n")


if __name__ == "__main__":
    main()

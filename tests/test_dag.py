"""dvc.yaml must list the code behind each stage, or stale results would look fresh."""

import ast

import pytest
from ruamel.yaml import YAML
from support.project import ROOT

STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
# Code that validates, picks a device or moves bytes can stop a stage, but not change its result.
PLUMBING = {
    *("params", "errors", "files", "devices", "checkpoints", "limits"),
    *("features.hub", "corpora.download", "corpora.own_copy"),
}
# Modules that a stage imports for a type or a loader, while its inputs already reflect the rest.
BORROWED = {
    "check_encoders": {"features.layers"},
    "split": {"labels"},
    "tfidf": {"corpora.split", "text"},
    "train": {"corpora.split", "text"},
    "evaluate": {"corpora.split", "text"},
    "report": {"corpora.split", "labels", "models.weighting"},
    "weight_curves": {"labels"},
}


def imported(path, skipped, found):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pcl_detect."):
            module = node.module.removeprefix("pcl_detect.")
            for name in {module, *(f"{module}.{alias.name}" for alias in node.names)} - skipped:
                file = ROOT / "src/pcl_detect" / f"{name.replace('.', '/')}.py"
                if file.exists() and file not in found:
                    found.add(file)
                    imported(file, skipped, found)
    return found


@pytest.mark.parametrize("name", [name for name in STAGES if name != "own_copy"])
def test_a_stage_depends_on_the_code_that_it_imports(name):
    script = ROOT / "stages" / f"{name}.py"
    declared = [ROOT / path for path in STAGES[name]["deps"]]
    used = imported(script, PLUMBING | BORROWED.get(name, set()), {script})
    assert [file for file in used if not any(map(file.is_relative_to, declared))] == []


def test_imports_point_one_way():
    order = ["tables", "corpora", "features", "models", "evaluation", "commands"]
    for place, package in enumerate(order):
        for file in (ROOT / "src/pcl_detect" / package).glob("*.py"):
            reached = {path.parent.name for path in imported(file, set(), set())}
            assert reached.isdisjoint(order[place + 1 :]), file

"""dvc.yaml must list the code behind each stage, or stale results would look fresh."""

import ast

import pytest
from ruamel.yaml import YAML
from support.project import ROOT

PACKAGE = ROOT / "src/pcl_detect"
STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
# Code that validates or moves bytes can stop a stage, but not change its result.
PLUMBING = {"errors", "files", "checkpoints", "limits"}
# Their part in a result reaches the later stages through the outputs of `plan` and `prepare`.
UPSTREAM = {"params", "entry_settings", "text", "labels", "tables"}
# Imported for a type or a loader, where the stage's inputs already reflect the rest.
BORROWED = {
    "check_encoders": {"devices"},
    "tfidf": {"corpora", "devices", "models"},
    "pairs": {"corpora", "devices", "models"},
    "encode": {"corpora", "models"},
    "train": {"training", "devices", "clauses"},
    "evaluate": {"training", "devices"},
    "report": {"corpora", "models"},
}


def imported(path, skipped, found):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pcl_detect."):
            module = node.module.removeprefix("pcl_detect.")
            if module.partition(".")[0] in skipped:
                continue
            for name in {module, *(f"{module}.{alias.name}" for alias in node.names)}:
                file = PACKAGE / f"{name.replace('.', '/')}.py"
                if file.exists() and file not in found:
                    found.add(file)
                    imported(file, skipped, found)
    return found


@pytest.mark.parametrize("name", [name for name in STAGES if name != "own_copy"])
def test_a_stage_depends_on_the_code_that_it_imports(name):
    script = ROOT / f"stages/{name}.py"
    declared = [ROOT / path for path in STAGES[name]["deps"]]
    skipped = PLUMBING | BORROWED.get(name, set())
    skipped |= {"entry_settings"} if name == "prepare" else UPSTREAM
    used = imported(script, skipped, {script})
    if name == "fit":
        used = imported(PACKAGE / "plan.py", skipped, used)
        # It names the detector folder for programs, and no training code imports it.
        assert PACKAGE / "models/store.py" not in used
    assert [file for file in used if not any(map(file.is_relative_to, declared))] == []


def test_imports_point_one_way():
    order = ["tables", "corpora", "features", "models", "training", "scoring", "evaluation"]
    order += ["cards", "commands", "cli"]
    for place, package in enumerate(order):
        for file in set((PACKAGE / package).rglob("*.py")) - {PACKAGE / "models/store.py"}:
            reached = {path.relative_to(PACKAGE).parts[0] for path in imported(file, set(), set())}
            assert reached.isdisjoint(order[place + 1 :]), file

"""dvc.yaml must list the code behind each stage, or stale results would look fresh."""

import pytest
from ruamel.yaml import YAML
from support.imports import PACKAGE, imported, name_of
from support.project import ROOT

STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
# Code that checks or moves bytes can stop a stage, but not change its result.
PLUMBING = ["checkpoints", "errors", "files", "limits", "outputs", "process", "records"]
PLUMBING += ["training.store"]
# Their part in a result reaches a later stage in the outputs of `check` and `plan`.
SETTINGS = ["params", "entry_settings"]
# What a stage imports along the way, and never calls.
UNUSED = {
    "check": ["labels"],
    "plan": ["labels"],
    "download": ["labels", "tables", "text"],
    "gold": ["text"],
    "tfidf": ["corpora.schema", "devices", "labels", "text"],
    "pairs": ["corpora.schema", "devices", "labels", "text"],
    "encode": ["corpora.schema", "labels", "models.network", "text"],
    "train": ["tables"],
}


@pytest.mark.parametrize("name", [name for name in STAGES if name != "own_copy"])
def test_a_stage_depends_on_the_code_that_it_imports(name):
    script = ROOT / f"stages/{name}.py"
    declared = [ROOT / path for path in STAGES[name]["deps"]]
    skipped = [
        *PLUMBING,
        *UNUSED.get(name, []),
        *(SETTINGS if name not in ("check", "plan") else ()),
    ]
    used = {script, *imported(script, skipped)}
    missing = [
        f for f in used if f.name != "__init__.py" and not any(map(f.is_relative_to, declared))
    ]
    assert missing == []


def test_imports_point_one_way():
    order = ["records", "tables", "corpora", "features", "models", "training", "scoring"]
    order += ["evaluation", "cards", "adapting", "commands", "cli"]
    for place, package in enumerate(order):
        for file in set((PACKAGE / package).rglob("*.py")) - {PACKAGE / "models/store.py"}:
            reached = {name_of(path).partition(".")[0] for path in imported(file)}
            assert reached.isdisjoint(order[place + 1 :]), file

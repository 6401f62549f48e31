"""dvc.yaml must list the code behind each stage, or stale results would look fresh."""

import ast
import re

import pytest
from dvc.repo import Repo
from dvc.repo.reproduce import plan_repro
from ruamel.yaml import YAML
from support.project import ROOT

PACKAGE = ROOT / "src/pcl_detect"
STAGES = {
    (name if file.parent == ROOT else f"{file.parent.name}:{name}"): stage.get("do", stage)
    for file in (ROOT / "dvc.yaml", *sorted(ROOT.glob("studies/*/dvc.yaml")))
    for name, stage in YAML(typ="safe").load(file)["stages"].items()
}
# Code that validates, picks a device or moves bytes can stop a stage, but not change its result.
PLUMBING = {
    *("params", "errors", "files", "devices", "checkpoints", "limits"),
    *("features.hub", "corpora.download", "corpora.fetch", "corpora.own_copy"),
    *("studies.remembered", "studies.domains.sources"),
    *("studies.semeval.settings", "studies.domains.settings", "studies.recipes"),
}
# Modules that a stage imports for a type or a loader, while its inputs already reflect the rest.
BORROWED = {
    "check_encoders": {"features.layers"},
    "split": {"labels"},
    "gold": {"corpora.split", "text"},
    "tfidf": {"corpora.split", "text"},
    "train": {"corpora.split", "text"},
    "evaluate": {"corpora.split", "text"},
    "report": {"corpora.split", "labels", "models.weighting"},
    "weight_curves": {"labels"},
    "domains:classical": {"models.job", "text"},
    "domains:check": {"features.layers"},
    "domains:views": {"features.pairs", "features.tokens"},
    "domains:encode": {"studies.domains.plan"},
    "domains:encode_general": {"studies.domains.plan"},
    "domains:transformer": {"models.store"},
    "domains:general": {"studies.domains.classical"},
    "domains:tables": {"studies.domains.plan", "studies.domains.scores", "text"},
    "domains:page": {"models.weighting"},
    "semeval:check": {"features.layers"},
    "semeval:cpu": {"evaluation.scorecard", "models.store"},
    "semeval:paper": {"evaluation.scorecard", "models.store"},
    "semeval:tables": {
        *("studies.forms", "studies.semeval.scores", "evaluation.measures", "features.pairs"),
        *("models.inputs", "models.job", "models.network", "models.progress", "models.training"),
    },
}


def imported(path, skipped, found):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pcl_detect."):
            module = node.module.removeprefix("pcl_detect.")
            for name in {module, *(f"{module}.{alias.name}" for alias in node.names)} - skipped:
                file = PACKAGE / f"{name.replace('.', '/')}.py"
                if file.exists() and file not in found:
                    found.add(file)
                    imported(file, skipped, found)
    return found


@pytest.mark.parametrize("name", [name for name in STAGES if "own_copy" not in name])
def test_a_stage_depends_on_the_code_that_it_imports(name):
    module, *arguments = STAGES[name]["cmd"].split()[2:]
    if module == "studies.features.form":
        module = f"stages.{arguments[0]}"
    script = ROOT / f"{module.replace('.', '/')}.py"
    declared = [ROOT / path for path in STAGES[name]["deps"]]
    used = imported(script, PLUMBING | BORROWED.get(name, set()), {script})
    assert [file for file in used if not any(map(file.is_relative_to, declared))] == []


def test_imports_point_one_way():
    order = [
        "tables",
        "corpora",
        "features",
        "models",
        "evaluation",
        "cards",
        "studies",
        "commands",
    ]
    for place, package in enumerate(order):
        for file in (PACKAGE / package).rglob("*.py"):
            reached = {path.relative_to(PACKAGE).parts[0] for path in imported(file, set(), set())}
            assert reached.isdisjoint(order[place + 1 :]), file


def test_each_encoder_of_the_semeval_study_can_finish_without_the_others(tmp_path):
    for file in ("dvc.yaml", "params.yaml", "studies/*/*.yaml"):
        for path in ROOT.glob(file):
            (copy := tmp_path / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
    with Repo.init(tmp_path, no_scm=True) as repo:
        stages = repo.stage.load_all(str(tmp_path / "studies/semeval/dvc.yaml"))
        by_name = {stage.name: stage for stage in stages}
        for model in ("roberta", "distilbert", "bert", "albert"):
            names = [s.name for s in plan_repro(repo.index.graph, [by_name[f"cpu@{model}"]])]
            slow = [re.split("[@_]", n)[:2] for n in names if n.startswith(("encode@", "cpu@"))]
            assert slow == [["encode", model], ["encode", model], ["cpu", model]]
            assert ("encode@roberta" in names) == (model == "roberta")

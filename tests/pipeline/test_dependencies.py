"""A change runs again every stage that it can alter, and trains only if it can alter a weight."""

import re
import shlex
import shutil

from support.project import ROOT, stages_run
from support.talkdown import json_lines
from support.tiny import tiny_phrases

from pcl_detect.core.params import load_params
from pcl_detect.training.plan import ensemble_spec
from studies.semeval.plan import cells_of, spec_of
from studies.semeval.settings import load_settings


def test_new_weights_in_an_encoders_folder_train_again(svm_project, encoders, tmp_path):
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    recipe = tiny_phrases(encoder, epochs=1).model_dump()
    svm_project.set({"models": ["heads"], "model.heads": recipe})
    svm_project.run("dvc", "repro", "fit@heads")
    before = svm_project.runs("heads")["heads"].logits["dev"]

    # Another family's tiny model has the same tokenizer.
    shutil.copytree(encoders["albert"], encoder, dirs_exist_ok=True)
    assert "fit@heads" in stages_run(svm_project.run("dvc", "repro", "fit@heads"))
    assert (svm_project.runs("heads")["heads"].logits["dev"] != before).any()


def test_a_relabelled_copy_of_a_corpus_is_noticed(svm_project, corpus, tmp_path):
    (copy := tmp_path / "corpora/talkdown").mkdir(parents=True)
    svm_project.set({"corpus.source": "talkdown"})
    labels = []
    for flipped in (False, True):
        posts = [(row.text, "Reply.", bool(row.pcl) != flipped) for row in corpus.itertuples()]
        (copy / "balanced_train.jsonl").write_bytes(json_lines(posts[::2]))
        (copy / "balanced_test.jsonl").write_bytes(json_lines(posts[1::2]))
        svm_project.run("dvc", "repro", "split", env={"PCL_CORPORA": str(copy.parent)})
        labels.append((svm_project.root / "metrics/gold.csv").read_text().count(",1\n"))
    assert labels == [corpus["pcl"][1::2].sum(), (1 - corpus["pcl"][1::2]).sum()]


def test_what_cannot_change_a_weight_trains_nothing(svm_project):
    project, package = svm_project, "src/pcl_detect"
    project.set({"weighting": "isns"})
    project.run("dvc", "repro")
    project.set({"beta.pcl": 0.5})
    for module in (*ROOT.glob(f"{package}/models/onnx*.py"), ROOT / package / "tables/read.py"):
        project.append(module.relative_to(ROOT), "# Changed.\n")
    assert stages_run(project.run("dvc", "repro")) == {"plan", "split", "train@svm", "evaluate@svm"}

    probes = project.root / package / "evaluation/respectful.yaml"
    probes.write_text(probes.read_text().replace("lines:\n", "lines:\n  - A new line.\n", 1))
    ran = stages_run(project.run("dvc", "repro"))
    assert ran == {"plan", "features@svm", "probe@svm", "train@svm", "evaluate@svm"}


def test_a_single_forced_stage_keeps_to_the_plan(svm_project):
    before = (svm_project.root / "data/runs/svm.zip").read_bytes()
    svm_project.set({"model.svm.c": 3.0})
    svm_project.run("dvc", "repro", "--force", "--single-item", "fit@svm")
    assert (svm_project.root / "data/runs/svm.zip").read_bytes() == before
    assert "fit@svm" in stages_run(svm_project.run("dvc", "repro", "fit@svm"))


def test_pcl_errors_notices_another_branchs_detector(svm_project):
    project = svm_project
    mistakes = project.run("pcl", "errors", "--model", "svm")
    project.run("git", "switch", "--create", "other")
    project.set({"model.svm.c": 3.0})
    project.run("dvc", "repro")
    project.commit()
    project.run("git", "switch", "-")
    assert "Run `dvc checkout`" in project.run("pcl", "errors", "--model", "svm", fails=True)
    project.run("dvc", "checkout")
    assert project.run("pcl", "errors", "--model", "svm") == mistakes


def test_the_documented_recipe_of_the_paper_is_the_studys(svm_project, monkeypatch):
    page = (ROOT / "docs/params.md").read_text().replace("\\\n", "")
    (command,) = re.findall(r"^dvc exp run -S 'models=\[distilbert.*", page, re.M)
    svm_project.run(*shlex.split(command), "plan")
    params = load_params(svm_project.root / "params.yaml")
    (documented,) = ensemble_spec(params, "distilbert").runs.values()

    monkeypatch.chdir(ROOT)
    settings = load_settings(params)
    (cell,) = (c for c in cells_of(settings.study) if c.name == "paper-distilbert-pcl-ens")
    without_detector = documented.model_copy(update={"detector": False, "marks": False})
    assert without_detector == spec_of(cell, settings)

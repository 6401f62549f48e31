"""The SemEval study's real DAG, on the sample with a tiny model."""

import re
import shutil

import pytest
import torch
from support.studies import (
    committed_rows_stay,
    main_files,
    params_of,
    plant_later_outputs,
    rows_in,
    study_project,
)

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import CATEGORIES
from pcl_detect.features.devices import has_bfloat16
from studies.semeval.__main__ import cell
from studies.semeval.comparisons import COMPARED_MEASURES

pytestmark = pytest.mark.study

STUDY = "studies/semeval/dvc.yaml"
PARAMS = "studies/semeval/params.yaml"


@pytest.fixture(scope="module")
def planned(tmp_path_factory, encoders):
    project = study_project(tmp_path_factory.mktemp("semeval") / "project", encoders["bert"])
    changes = {
        "recipes.cpu.models": {"bert": None},
        "recipes.cpu.training.head_learning_rate": 0.02,
        "recipes.paper.models": ["bert"],
        "recipes.paper.only.task": "pcl",
        "recipes.paper.max_tokens": 32,
        "variations": {"model": "bert", "seeds": [2], "betas": [0]},
    }
    project.set(changes, PARAMS)
    plant_later_outputs(project)
    return project


@pytest.fixture(scope="module")
def finished(planned, tmp_path_factory):
    project = planned.copy(tmp_path_factory.mktemp("finished") / "project")
    project.run("dvc", "repro", STUDY)
    return project


def page_of(project):
    return (project.root / "docs/semeval-study.md").read_text("utf-8")


def test_the_table_gains_a_row_per_cell(finished):
    assert committed_rows_stay(finished)
    cells = rows_in(finished, "semeval")
    assert cells["recipe"].value_counts().to_dict() == {"cpu": 10, "paper": 4}
    assert cells["hash"].is_unique
    # The paper recipe asks for bfloat16, which only some processors grant.
    granted = "bfloat16" if has_bfloat16(torch.device("cpu")) else "float32"
    arithmetic = set(zip(cells["recipe"], cells["arithmetic"], strict=True))
    assert arithmetic == {("cpu", "cpu float32"), ("paper", f"cpu {granted}")}
    assert cells["published"].isna().all()
    assert len(list(finished.root.glob("data/store/trunks/*/"))) == 2
    assert not list(finished.root.glob(".checkpoints/*"))

    binary, categories = (cells[cells["task"] == task] for task in ("pcl", "categories"))
    assert binary[[*CATEGORIES, "f1_pcl_only"]].isna().all(axis=None)
    means = categories[list(CATEGORIES)].mean(axis=1)
    assert means.tolist() == pytest.approx(categories["f1"].tolist(), abs=2e-4)
    assert (categories["f1_pcl_only"] >= categories["f1"]).all()
    recall = cells[cells["recipe"] == "cpu"].groupby("weighting")["recall"].mean()
    assert recall["ins"] > recall["none"]
    # Seven contrasts for each subtask, six under `paper` and one between the recipes.
    assert len(rows_in(finished, "semeval/comparisons")) == 21 * len(COMPARED_MEASURES)


def test_the_study_leaves_the_main_pipelines_files_alone(planned, finished):
    assert main_files(finished) == main_files(planned)


def test_ens_with_a_beta_of_zero_repeats_the_unweighted_cell(finished):
    plain = rows_in(finished, "semeval").query("weighting == 'none' and recipe == 'cpu'")
    again, scores = rows_in(finished, "semeval/variations"), ["f1", "average_precision"]
    assert again.query("beta == 0")[scores].values.tolist() == plain[scores].values.tolist()
    reseeded = again.query("seed == 2 and weighting == 'none'")
    assert reseeded["average_precision"].item() != plain["average_precision"].iloc[0]


def test_one_cell_runs_alone_and_reaches_the_page(planned, finished, tmp_path, monkeypatch):
    project = planned.copy(tmp_path / "project")
    monkeypatch.chdir(project.root)
    with pytest.raises(PclError, match="\n  paper-bert-pcl-ens\n"):
        cell(params_of(project), "bert")
    cell(params_of(project), "cpu-bert-pcl-ens")
    assert len(list(project.root.glob("data/store/trunks/*/"))) == 1
    assert main_files(project) == main_files(planned)
    assert "have not run: 4 of bert on PCL." in page_of(project)
    assert "These cells were not run" in page_of(project)
    cell(params_of(project), "paper-bert-pcl-ens")
    assert "have not run: 3 of bert on PCL." in page_of(project)
    assert "| bert, PCL | | | | 0." in page_of(project)
    assert "come from the model-written sample" in page_of(project)
    alone = rows_in(project, "semeval")[["task", "recipe", "weighting", "f1", "average_precision"]]
    assert len(alone) == len(alone.merge(rows_in(finished, "semeval"))) == 2


def test_cells_of_different_machines_are_tested_in_pairs(planned, finished, tmp_path, monkeypatch):
    elsewhere, project = (planned.copy(tmp_path / name) for name in ("elsewhere", "project"))
    draws = project.root / "metrics/studies/semeval/draws"
    committed = set(draws.glob("*.csv"))
    monkeypatch.chdir(elsewhere.root)
    cell(params_of(elsewhere), "paper-bert-pcl-ens")
    shutil.copytree(elsewhere.root / "metrics", project.root / "metrics", dirs_exist_ok=True)
    monkeypatch.chdir(project.root)
    cell(params_of(project), "paper-bert-pcl-none")
    [line] = re.findall(r"\| bert, PCL: `ens` against `none` .*", page_of(project))
    assert line in page_of(finished)

    project.set({"recipes.paper.max_tokens": 24}, PARAMS)
    cell(params_of(project), "paper-bert-pcl-ens")
    kept = {path.stem for path in set(draws.glob("*.csv")) - committed}
    assert kept == set(rows_in(project, "semeval")["hash"])


def test_a_finished_cell_is_not_trained_again(finished, tmp_path, monkeypatch, capsys):
    project = finished.copy(tmp_path / "project")
    monkeypatch.chdir(project.root)
    project.commit()
    cell(params_of(project), "cpu-bert-categories-ens")
    assert "Fitting" not in capsys.readouterr().err
    assert project.results() == finished.results()


def test_a_bad_value_stops_the_study_and_deletes_no_result(finished, tmp_path):
    project = finished.copy(tmp_path / "project")
    project.set({"recipes.cpu.training.epochs": 0}, PARAMS)
    output = project.run("dvc", "repro", STUDY, fails=True)
    assert "recipes.cpu.training.epochs: should be greater than or equal to 1" in output
    assert project.results() == finished.results()

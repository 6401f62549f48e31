"""The SemEval study's real DAG, on the sample with tiny models."""

import sys

import pandas as pd
import pytest
from support.project import stages_run

from pcl_detect.labels import CATEGORIES

pytestmark = pytest.mark.study

STUDY = "studies/semeval/dvc.yaml"
PARAMS = "studies/semeval/params.yaml"
TABLE = "metrics/studies/semeval.csv"


@pytest.fixture(scope="module")
def finished(trained, tmp_path_factory):
    """The project after the study, and what DVC printed. `tiny` shares the main trunk."""
    project = trained.copy(tmp_path_factory.mktemp("semeval") / "project").with_studies()
    forms = {"tiny_without_keyword": {"model": "tiny", "keyword": False}}
    project.set({"forms": forms}, "studies/features/params.yaml")
    changes = {
        "recipes.cpu.models": {"tiny": "tiny"},
        "recipes.cpu.training.head_learning_rate": 0.02,
        "recipes.paper.models": ["tiny"],
        "recipes.paper.max_tokens": 56,
        "tasks.pcl.without_keyword": {"tiny": "isns"},
        "variations": {"model": "tiny", "seeds": [2], "betas": [0]},
    }
    project.set(changes, PARAMS)
    return project, project.run("dvc", "repro", STUDY)


@pytest.fixture
def study(finished, tmp_path):
    return finished[0].copy(tmp_path / "project")


def test_the_study_shares_the_main_trunk_and_keeps_no_weights(finished):
    project, output = finished
    encoded = {stage for stage in stages_run(output) if "encode@" in stage}
    assert encoded == {"studies/features/dvc.yaml:encode@tiny_without_keyword"}
    assert {path.name for path in (project.root / "data/models").iterdir()} == {"svm", "tiny"}
    assert not list(project.root.glob(".checkpoints/**/*.pt"))


def test_the_table_has_a_row_per_cell(finished):
    cells = pd.read_csv(finished[0].root / TABLE, dtype={"hash": str})
    assert cells["recipe"].value_counts().to_dict() == {"cpu": 10, "paper": 1}
    assert not cells.duplicated(["task", "model", "weighting", "keyword", "recipe"]).any()
    assert cells["hash"].is_unique
    assert cells.loc[~cells["keyword"], "weighting"].tolist() == ["isns", "ens"]
    # The paper's figures are not about the sample.
    assert cells["published"].isna().all()

    binary, categories = (cells[cells["task"] == task] for task in ("pcl", "categories"))
    assert binary[[*CATEGORIES, "f1_pcl_only"]].isna().all(axis=None)
    assert categories[list(CATEGORIES)].mean(axis=1).tolist() == pytest.approx(
        categories["f1"].tolist(), abs=2e-4
    )
    assert categories["train_rows"].max() < binary["train_rows"].min()
    recall = cells[cells["recipe"] == "cpu"].groupby("weighting")["recall"].mean()
    assert recall["ins"] > recall["none"]


def test_ens_with_a_beta_of_zero_repeats_the_unweighted_cell(finished):
    root, scores = finished[0].root, ["f1", "f1_tuned", "average_precision"]
    plain = pd.read_csv(root / TABLE).query("weighting == 'none'")
    again = pd.read_csv(root / "metrics/studies/semeval/variations.csv")
    assert again.query("beta == 0")[scores].values.tolist() == plain[scores].values.tolist()
    reseeded = again.query("seed == 2 and weighting == 'none'")
    assert reseeded["average_precision"].item() != plain["average_precision"].iloc[0]


def test_the_page_says_that_it_is_from_the_sample_and_shows_only_plots_that_exist(finished):
    root = finished[0].root
    page = (root / "docs/semeval-study.md").read_text("utf-8")
    assert "come from the model-written sample" in page
    assert "10 under `cpu` and 1 under `paper`" in page
    plots = list((root / "plots/studies/semeval").iterdir())
    assert page.count("](../plots/") == len(plots) == 4
    assert all(f"/{plot.name})" in page for plot in plots)


def test_an_interrupted_stage_trains_only_the_cells_that_are_missing(study):
    before = study.results()
    *kept, lost = sorted(
        study.root.glob(".checkpoints/semeval/*.safetensors"), key=lambda f: f.stat().st_mtime_ns
    )[:3]
    stamps = [path.stat().st_mtime_ns for path in kept]
    lost.unlink()
    (study.root / "metrics/studies/semeval/runs/cpu_tiny.csv").unlink()
    output = study.run(sys.executable, "-m", "studies.semeval.cells", "cpu", "tiny")
    assert output.count("Training:   0%") == 1
    assert [path.stat().st_mtime_ns for path in kept] == stamps
    assert study.results() == before


def test_main_experiments_stale_no_cell_and_dropped_models_leave_the_table(study):
    study.set({"weighting": "ins", "seed": 5, "model.tiny.epochs": 1})
    study.set({"recipes.cpu.models": {}}, PARAMS)
    ran = {stage for stage in stages_run(study.run("dvc", "repro", STUDY)) if "check" not in stage}
    assert ran == {f"{STUDY}:tables", f"{STUDY}:page"}
    assert pd.read_csv(study.root / TABLE)["recipe"].tolist() == ["paper"]
    assert "These cells were not run" in (study.root / "docs/semeval-study.md").read_text("utf-8")


def test_a_bad_value_stops_the_study_before_any_result_is_deleted(study):
    before = study.results()
    study.set({"recipes.cpu.training.epochs": 0}, PARAMS)
    output = study.run("dvc", "repro", STUDY, fails=True)
    assert "recipes.cpu.training.epochs: should be greater than or equal to 1" in output
    assert study.results() == before

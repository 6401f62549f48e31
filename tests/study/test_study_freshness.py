"""Telling, without data, whether a study's results are of today's params and code."""

import shutil
import sys

import pandas as pd
import pytest
from support.project import ROOT, Project
from support.studies import freshness_of, params_of

from studies.provenance import record_provenance
from studies.results import record_rows
from studies.semeval.settings import load_settings

STUDY_PARAMS = "studies/semeval/params.yaml"
_ASK = """
import sys
from pathlib import Path
from studies.freshness import study_results
from pcl_detect.core.params import load_params
print([current for _, current in study_results(load_params(Path("params.yaml")))])
assert not {"torch", "transformers", "dvc"} & set(sys.modules)
"""


def record_cell(project, run_hash, file="semeval", with_provenance=True):
    settings = load_settings(params_of(project))
    row = {"cell": run_hash, "hash": run_hash, "corpus": settings.corpus}
    record_rows(file, pd.DataFrame([row]), ["cell"])
    if with_provenance:
        record_provenance("semeval", settings.corpus, run_hash, settings.params_and_code())


@pytest.fixture
def one_cell(tmp_path, monkeypatch):
    """The params and code of a checkout, with no data and one freshly recorded cell."""
    shutil.copyfile(ROOT / "params.yaml", tmp_path / "params.yaml")
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path).with_studies()
    # A hash can look like a number.
    record_cell(project, "0012e45")
    return project


def test_a_study_with_no_rows_of_the_corpus_is_left_out(one_cell):
    assert freshness_of(one_cell) == {"semeval": True}
    one_cell.set({"corpus.source": "sample"})
    assert freshness_of(one_cell) == {}


@pytest.mark.parametrize("file", ["semeval", "semeval/variations"])
def test_one_row_of_unknown_origin_makes_the_results_old(one_cell, file):
    record_cell(one_cell, "other", file, with_provenance=False)
    assert freshness_of(one_cell) == {"semeval": False}


@pytest.mark.parametrize(
    ("change", "file", "still_current"),
    [
        ({"recipes.cpu.category_epochs": 9}, STUDY_PARAMS, False),
        ({"model.bert.encoder.max_tokens": 64}, "params.yaml", False),
        ({"validation.seed": 9}, "params.yaml", False),
        ({"weighting": "ins", "seed": 9, "model.bert.epochs": 9}, "params.yaml", True),
    ],
)
def test_only_the_params_that_a_study_reads_count(one_cell, change, file, still_current):
    one_cell.set(change, file)
    assert freshness_of(one_cell) == {"semeval": still_current}
    record_cell(one_cell, "0012e45")
    assert freshness_of(one_cell) == {"semeval": True}


def test_code_that_scores_counts_and_code_that_draws_does_not(one_cell):
    shutil.copytree(ROOT / "stages", one_cell.root / "stages")

    def answer():
        return one_cell.run(sys.executable, "-c", _ASK, env={"PYTHONPATH": str(ROOT / "src")})

    one_cell.append("studies/semeval/plots.py", "EDITED = True\n")
    one_cell.append("studies/domains/cells.py", "EDITED = True\n")
    assert answer() == "[True]\n"
    one_cell.append("studies/scores.py", "EDITED = True\n")
    assert answer() == "[False]\n"

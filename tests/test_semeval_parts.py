"""The SemEval study's plan, scores, tests and page, with no training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support.project import ROOT

from pcl_detect.corpora.schema import write_corpus
from pcl_detect.errors import PclError
from pcl_detect.labels import CATEGORIES
from pcl_detect.params import Validation, load_params, load_section
from pcl_detect.studies.forms import Forms
from pcl_detect.studies.page import render_page
from pcl_detect.studies.remembered import remembered
from pcl_detect.studies.semeval.checks import check_study, shareable_trunks
from pcl_detect.studies.semeval.comparisons import compare_cells
from pcl_detect.studies.semeval.findings import Findings
from pcl_detect.studies.semeval.plan import cells_of, runs_of, transformer_of
from pcl_detect.studies.semeval.scores import COMPARED, score_cell
from pcl_detect.studies.semeval.settings import Study
from pcl_detect.studies.semeval.tables import CELL, MEAN, read_cells, with_published
from pcl_detect.studies.semeval.training import Trial

PARAMS = load_params(ROOT / "params.yaml")
STUDY = load_section(ROOT / "studies/semeval/params.yaml", Study)
FORMS = load_section(ROOT / "studies/features/params.yaml", Forms)
PUBLISHED = read_cells(ROOT / "studies/semeval/published.csv")
CELLS = [cell for run in runs_of(STUDY) for cell in cells_of(STUDY, *run)]
PLANNED = pd.DataFrame(map(vars, CELLS))


@pytest.fixture
def trial(corpus, tmp_path):
    write_corpus(corpus, tmp_path / "corpus.parquet")
    cell = next(cell for cell in CELLS if cell.task == "categories" and cell.weighting == "ens")
    return Trial(cell, STUDY, PARAMS, tmp_path / "corpus.parquet")


def test_the_grid_is_the_40_cells_that_the_paper_printed():
    grid = PLANNED[(PLANNED["recipe"] == "cpu") & PLANNED["varies"].isna()]
    assert len(grid) == len(grid.merge(PUBLISHED, on=CELL)) == len(PUBLISHED) == 40
    assert PLANNED["varies"].value_counts().to_dict() == {"seed": 8, "beta": 7}


def test_the_paper_recipe_trains_every_layer_on_hard_labels():
    (cell,) = (cell for cell in CELLS if cell.recipe == "paper")
    recipe = transformer_of(cell, STUDY, PARAMS)
    assert (recipe.encoder.frozen_layers, recipe.trained_layers) == (0, None)
    assert recipe.learning_rate == recipe.head_learning_rate == 2e-5
    assert not recipe.soft_targets


def test_only_the_cpu_category_cells_take_their_own_epochs():
    epochs = {(c.recipe, c.task, transformer_of(c, STUDY, PARAMS).epochs) for c in CELLS}
    assert epochs == {("cpu", "pcl", 2), ("cpu", "categories", 4), ("paper", "pcl", 2)}


def test_published_figures_reach_only_the_cells_that_they_describe():
    joined = with_published(PLANNED.assign(corpus="dpm", hash=""), PUBLISHED)
    assert joined["published"].isna().tolist() == (PLANNED["varies"] == "beta").tolist()
    assert joined.query("recipe == 'paper'")["published"].item() == 0.539


def test_a_cell_is_remembered_by_all_that_it_is_trained_from(trial, corpus, tmp_path):
    write_corpus(corpus[1:], tmp_path / "other.parquet")
    changes = [
        *({"weighting": "ins"}, {"beta": 0.5}, {"seed": 9}, {"task": "pcl"}),
        *({"keyword": False}, {"model": "bert"}, {"recipe": "paper"}),
    ]
    others = [replace(trial, cell=replace(trial.cell, **change)) for change in changes]
    split = PARAMS.model_copy(update={"validation": Validation(share=0.2, seed=0)})
    others += [replace(trial, params=split), replace(trial, corpus_file=tmp_path / "other.parquet")]
    assert len({each.key for each in [trial, *others]}) == len(others) + 1
    unrelated = PARAMS.model_copy(update={"weighting": "ins", "seed": 9, "device": "cpu"})
    assert replace(trial, params=unrelated).key == trial.key


def test_a_cell_that_was_cut_short_finds_its_checkpoints_again(tmp_path):
    def cut_short(checkpoints):
        (checkpoints / "step").write_text("7")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        remembered(tmp_path, "key", cut_short)
    remembered(tmp_path, "key", lambda folder: {"dev": np.loadtxt(folder / "step", ndmin=1)})
    assert remembered(tmp_path, "key", cut_short)["dev"].tolist() == [7]
    assert [path.name for path in tmp_path.iterdir()] == ["key.safetensors"]


def test_a_row_agrees_with_scikit_learn(trial):
    random, labels = np.random.default_rng(0), list(CATEGORIES)
    logits = {
        part: random.normal(2 * rows[labels].to_numpy(float) - 1)
        for part, rows in vars(trial.parts).items()
    }
    row, draws = score_cell(trial, logits)
    dev = trial.parts.dev
    gold, flagged, is_pcl = dev[labels].to_numpy(), logits["dev"] > 0, dev["pcl"].to_numpy(bool)
    expected = {
        "f1": metrics.f1_score(gold, flagged, average="macro"),
        "precision": metrics.precision_score(gold, flagged, average="macro"),
        "recall": metrics.recall_score(gold, flagged, average="macro"),
        "average_precision": metrics.average_precision_score(gold, logits["dev"]),
        "f1_pcl_only": metrics.f1_score(gold[is_pcl], flagged[is_pcl], average="macro"),
        **dict(zip(labels, metrics.f1_score(gold, flagged, average=None), strict=True)),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert row["f1_low"] < row["f1"] < row["f1_high"]
    assert set(draws["hash"]) == {row["hash"]}

    # Thresholds come from validation, so only the tuned figure follows it.
    shifted, _ = score_cell(trial, logits | {"validation": logits["validation"] + 3})
    assert shifted["f1"] == row["f1"]
    assert shifted["f1_tuned"] < row["f1_tuned"]


def test_comparisons_are_paired_and_averaged_over_the_models():
    cells = with_published(PLANNED.assign(corpus="dpm", hash=PLANNED.index.map(str)), PUBLISHED)
    score = 0.5 + 0.01 * (cells["weighting"] == "ens") * np.where(cells["model"] == "bert", 5, 1)
    cells[list(COMPARED)] = np.repeat(score.to_numpy()[:, None], len(COMPARED), axis=1)
    # Far wider than the gaps, but shared by all cells, as the luck of a resample is.
    luck = np.random.default_rng(0).normal(0, 0.1, 200)
    draws = pd.concat(
        pd.DataFrame({"hash": key, **dict.fromkeys(COMPARED, value + luck)})
        for key, value in zip(cells["hash"], score, strict=True)
    )
    tests = compare_cells(cells, draws).query("task == 'pcl' and measure == 'f1'")
    tests = tests.set_index(["model", "new", "old"])
    shown = ["change", "verdict", "published_change"]
    assert tests.loc[("bert", "ens", "none"), shown].tolist() == [0.05, "better", 0.091]
    assert tests.loc[(MEAN, "ens", "none"), shown].tolist() == [0.02, "better", 0.0648]
    assert tests.loc[(MEAN, "isns", "ins"), "verdict"] == "within noise"
    assert tests.loc[("bert", "keyword", "no keyword"), "published_change"] == 0.038


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": ["svm"]}, "no stage encodes roberta with the keyword as 'roberta'"),
        ({"corpus": PARAMS.corpus.model_copy(update={"source": "table"})}, "dpm or sample"),
        ({"model": PARAMS.model | {"bert": PARAMS.model["svm"]}}, "'bert' is not a transformer"),
        (
            {
                "model": PARAMS.model
                | {"roberta": FORMS.forms["roberta_without_keyword"].recipe(PARAMS)}
            },
            "no stage encodes roberta with the keyword",
        ),
    ],
)
def test_main_params_that_do_not_fit_the_study_are_named(change, message):
    with pytest.raises(PclError, match=message):
        check_study(STUDY, PARAMS.model_copy(update=change), FORMS)


def test_a_trunk_that_the_main_pipeline_also_has_is_pointed_out():
    assert list(shareable_trunks(STUDY, PARAMS)) == []
    (advice,) = shareable_trunks(STUDY, PARAMS.model_copy(update={"models": ["roberta", "bert"]}))
    assert "recipes.cpu.models.bert to bert" in advice


def test_the_committed_page_shows_the_committed_results():
    found = Findings.load(ROOT / "metrics/studies/semeval.csv", ROOT / "metrics/studies/semeval")
    template = ROOT / "studies/semeval/page.md.jinja"
    page = render_page(template, found=found, study=STUDY, categories=CATEGORIES)
    assert page == (ROOT / "docs/semeval-study.md").read_text("utf-8")
    assert set(found.cells["corpus"]) == {"dpm"}

"""Each stage's spec changes with the params that matter to it, and with no others."""

import json
import shutil

import huggingface_hub
import pytest
from ruamel.yaml import YAML
from support.project import ROOT
from support.tiny import tiny_phrases

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Committee, Params
from pcl_detect.training.plan import stage_specs

AFTER_FIT = {"train", "evaluate"}
FROM_FIT = {"fit", "probe", *AFTER_FIT}


def specs(model, changes):
    params = YAML(typ="safe").load(ROOT / "params.yaml") | {"models": [model]}
    for path, value in changes.items():
        *sections, key = path.split(".")
        section = params
        for name in sections:
            section = section[name]
        section[key] = value
    return stage_specs(Params.model_validate(params))


@pytest.mark.parametrize(
    ("model", "given", "change", "stages"),
    [
        ("roberta", {}, {"weighting": "isns"}, FROM_FIT),
        ("roberta", {}, {"beta.pcl": 0.9}, {"split", *FROM_FIT}),
        ("roberta", {"weighting": "isns"}, {"beta.pcl": 0.9}, {"split", *AFTER_FIT}),
        ("roberta", {"task": "pcl"}, {"beta.categories": 0.9}, {"split", *AFTER_FIT}),
        ("general", {}, {"weighting": "isns"}, AFTER_FIT),
        ("starter", {}, {"model.starter.rarity": 0.5}, AFTER_FIT),
        ("starter", {}, {"model.starter.pcl_share": 0.5}, AFTER_FIT),
        ("best", {}, {"model.best.categories_given_pcl": False}, AFTER_FIT),
        ("best", {}, {"validation.folds": 3}, AFTER_FIT),
        ("roberta", {}, {"model.roberta.teacher_share": 0.1}, AFTER_FIT),
        ("roberta", {}, {"model.roberta.encoder.frozen_layers": 9}, {"runtime", *FROM_FIT}),
        ("roberta", {}, {"ratio": 2}, {"split", *FROM_FIT}),
        ("svm", {}, {"ratio": 2}, {"split", "features", *FROM_FIT}),
        ("svm", {}, {"seed": [1, 2]}, {"fit", "evaluate"}),
        ("svm", {}, {"model.svm.hashed": True}, {"evaluate"}),
        ("roberta", {}, {"tfidf.max_ngram": 1, "model.svm.c": 9}, set()),
        ("roberta", {}, {"device": "cpu", "checkpoint_seconds": 1}, {"runtime"}),
    ],
)
def test_a_change_reaches_only_the_stages_that_it_can_alter(model, given, change, stages):
    before, after = specs(model, given), specs(model, given | change)
    assert {name.rpartition("/")[2] for name in before if before[name] != after[name]} == stages


def test_every_spec_reads_back_as_it_was_written():
    for model in ("svm", "best", "general", "fast", "starter"):
        for spec in specs(model, {"seed": [2, 1], "ratio": 3}).values():
            written = spec.model_dump_json()
            assert json.loads(spec.model_validate_json(written).model_dump_json()) == json.loads(
                written
            )


def test_an_encoder_in_a_folder_counts_by_its_files_but_not_its_litter(
    workshop, encoders, tmp_path
):
    recipes = {"x": tiny_phrases(encoder := shutil.copytree(encoders["bert"], tmp_path / "bert"))}
    before = workshop.spec("x", recipes)
    (encoder / ".DS_Store").write_text("icons")
    assert workshop.spec("x", recipes) == before
    shutil.copy(encoders["roberta"] / "model.safetensors", encoder)
    assert workshop.spec("x", recipes) != before


def test_a_branch_counts_as_the_commit_that_it_stands_at(monkeypatch):
    file = f"snapshots/{'b' * 40}/config.json"
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: file)
    planned = specs("roberta", {"model.roberta.encoder.revision": "some-branch"})
    assert planned["roberta/fit"].runs["roberta"].recipe.encoder.revision == "b" * 40


def test_an_entry_with_a_seed_of_its_own_runs_once(workshop):
    fixed = workshop.params.model["svm"].model_copy(update={"seed": 9})
    assert workshop.spec("svm", seed=[1, 2]).seeds == {1: ["svm"], 2: ["svm.seed-2"]}
    (only,) = workshop.spec("fixed", {"fixed": fixed}, seed=[1, 2]).runs.values()
    assert only.seed == 9


def test_a_committee_whose_members_hold_out_different_rows_is_refused(workshop):
    recipes = {
        "folded": workshop.params.model["svm"].model_copy(update={"folds": [1]}),
        "both": Committee(kind="committee", members=["folded", "naive_bayes"]),
    }
    with pytest.raises(PclError, match="folded and naive_bayes hold out different rows"):
        workshop.spec("both", recipes)


def test_only_the_run_that_marks_phrases_learns_to(workshop):
    validation = workshop.params.validation.model_copy(update={"folds": 2})
    runs = workshop.spec("roberta", seed=[1, 2], validation=validation).runs
    assert len(runs) == 4
    assert [name for name, run in runs.items() if run.marks] == ["roberta.1"]

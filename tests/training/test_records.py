"""A stored result says what made it, and a stale or damaged one never passes for a good one."""

import json
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import replace

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
from support.imports import PACKAGE, imported, is_within, name_of
from support.tiny import tiny_phrases, tiny_recipe

from pcl_detect.core import code, files
from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Committee
from pcl_detect.core.store import Store
from pcl_detect.features import pinning
from pcl_detect.training import entry_settings, makers
from pcl_detect.training.cross_validation import out_of_fold_logits
from pcl_detect.training.doubts import cautions_on
from pcl_detect.training.fitting.distillation import taught
from pcl_detect.training.fitting.experiment import Rows
from pcl_detect.training.fitting.fit import fit
from pcl_detect.training.fitting.layout import Layout
from pcl_detect.training.fitting.run import Run
from pcl_detect.training.provenance import mark_of
from stages import cross_validate


def zero_the_end(path):
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))


def cut_short(path):
    path.write_bytes(path.read_bytes()[:50])


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store", tmp_path / "checkpoints", "cpu")


@pytest.fixture
def edit(monkeypatch):
    """Makes it as if the process had started with more text at the end of a module."""

    def append(module, text="CHANGED = 1\n"):
        monkeypatch.setitem(code._SOURCES, module, code._SOURCES[module] + text.encode())

    return append


def test_a_run_records_what_made_it(workshop):
    experiment = workshop.experiment("svm")
    record = fit(experiment, workshop.store).record
    assert record["settings"]["recipe"]["c"] == 0.1
    assert record["labels"] == experiment.labels
    assert record["rows"]["train"] == [{"corpus": "sample", "digest": experiment.train[0].digest}]
    assert (record["arithmetic"], record["parent"]) == ("cpu float64", None)
    assert record["libraries"]["numpy"] == np.__version__


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("pcl.safetensors", zero_the_end),
        ("logits.safetensors", zero_the_end),
        ("logits.safetensors", cut_short),
        ("run.json", lambda path: path.unlink()),
        ("record.json", cut_short),
    ],
)
def test_a_damaged_run_is_refused_and_made_again(workshop, store, capsys, name, damage):
    experiment = workshop.experiment("svm")
    folder = fit(experiment, store).folder
    whole = (folder / name).read_bytes()
    damage(folder / name)
    with pytest.raises(PclError, match="is damaged"):
        _ = Run(folder).logits
    assert fit(experiment, store).folder == folder
    assert (folder / name).read_bytes() == whole
    assert f"{folder} is damaged" in capsys.readouterr().err


def test_damaged_states_are_encoded_again(workshop, encoders, store, capsys):
    recipes = {"heads": tiny_phrases(encoders["bert"], epochs=1)}
    before = fit(workshop.experiment("heads", recipes), store).logits["dev"]
    shutil.rmtree(store.root / "runs")
    for shard in store.root.glob("trunks/*/*.f16"):
        zero_the_end(shard)
    assert (fit(workshop.experiment("heads", recipes), store).logits["dev"] == before).all()
    assert "f16 has changed" in capsys.readouterr().err


def test_later_stages_make_a_damaged_missing_or_stale_run_again(project, trained):
    zero_the_end(project.root / "data/runs/svm/svm/logits.safetensors")
    shutil.rmtree(project.root / "data/store/runs")
    project.set({"models": ["svm"]})
    assert "logits.safetensors has changed" in project.stages("train", "evaluate")
    assert project.results() == trained.results()
    project.stages("fit")
    project.set({"model.svm.c": 3.0})
    assert "of other params" in project.stages("evaluate")
    assert project.results() != trained.results()


def test_a_folders_files_are_synced_before_it_is_put_in_place(tmp_path, monkeypatch):
    placed = []
    monkeypatch.setattr(files.os, "fsync", lambda _: placed.append((tmp_path / "run").exists()))
    with files.whole_folder(tmp_path / "run") as folder:
        (folder / "inner").mkdir()
        for name in ("weights", "inner/logits"):
            (folder / name).write_text("1")
    assert placed == [False, False]


def test_of_two_that_need_one_folder_the_second_waits_for_the_first(store):
    started, may_finish, builders = threading.Event(), threading.Event(), []

    def fill(folder):
        builders.append(threading.get_ident())
        started.set()
        assert may_finish.wait(30)
        (folder / "states").write_text("whole")

    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(store.filled, "trunks", "key", fill)
        assert started.wait(30)
        second = threads.submit(replace(store).filled, "trunks", "key", fill)
        with pytest.raises(TimeoutError):
            second.result(0.3)
        may_finish.set()
        assert (second.result() / "states").read_text() == "whole"
    assert (first.result(), len(builders)) == (second.result(), 1)


def test_a_failed_build_frees_its_lock_and_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError):
        store.filled("runs", "key", lambda _: 1 / 0)
    assert not [path for path in (store.root / "runs").iterdir() if path.is_dir()]
    assert store.filled("runs", "key", lambda _: None).is_dir()


def test_a_key_follows_only_the_code_and_libraries_that_can_change_the_run(
    workshop, edit, monkeypatch
):
    experiment = workshop.experiment("svm")
    key = experiment.key("cpu")
    for module in ("models.transformer", "models.network", "detector.folder", "features.keywords"):
        edit(module)
    edit("corpora.weighting", "\n# Only a comment.\n")
    assert experiment.key("cpu") == key
    edit("corpora.weighting")
    assert key != (key := experiment.key("cpu"))
    monkeypatch.setattr(code, "_version", lambda _: "0.1")
    assert experiment.key("cpu") != key


def test_a_file_managers_leavings_change_no_key_and_are_no_damage(
    workshop, encoders, store, tmp_path
):
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    experiment = workshop.experiment("heads", {"heads": tiny_phrases(encoder, epochs=1)})
    folder = fit(experiment, store).folder
    for each in (encoder, folder):
        (each / ".DS_Store").write_text("icons")
    assert (fit(experiment, store).folder / ".DS_Store").exists()


def test_code_counts_as_it_was_when_the_process_started(project):
    script = """
from pathlib import Path
from stages import common
from pcl_detect.training.fitting.fit import fit
params = common.load_params(common.PARAMS)
experiment = common.planner_of(params).members("svm")["svm"]
def edit(name):
    path = Path(f"src/pcl_detect/{name}.py")
    path.write_text(path.read_text() + "CHANGED = 1\\n")
store = common.store_of(params)
edit("corpora/weighting")
print(fit(experiment, store).folder.name)
edit("models/trees")
with common.exit_on_error():
    fit(__import__("dataclasses").replace(experiment, seed=5), store)
"""
    stored = project.stored("runs")
    key, refusal = project.run("python", "-c", script, fails=True).splitlines()
    assert key in stored
    assert "changed while this was running" in refusal
    assert project.stored("runs") == stored


# What checks or moves bytes, and what the record holds in other ways: params, text and revision.
OUTSIDE_A_KEY = [f"core.{name}" for name in ("checkpoints", "errors", "files", "code", "seal")]
OUTSIDE_A_KEY += ["training.makers", "training.store"]
OUTSIDE_A_KEY += ["core.params", "core.text", "features.pinning"]


@pytest.mark.parametrize(
    ("maker", "never_called"),
    [
        (
            makers.CLASSICAL,
            [
                "features.hub",
                "features.pairs",
                "features.trunk",
                "models.calibration",
                "models.marks",
            ],
        ),
        (makers.TRANSFORMER, ["features.tfidf", "models.transformer"]),
        (makers.PHRASES, ["features.tfidf"]),
    ],
)
def test_a_key_covers_the_code_that_trains(maker, never_called):
    found = set()
    for start in ("fit", f"{maker.name}/fit"):
        imported(PACKAGE / f"training/{start}.py", OUTSIDE_A_KEY + never_called, found)
    modules = {name_of(file) for file in found if file.name != "__init__.py"}
    assert {module for module in modules if not is_within(module, maker.modules)} == set()


def test_a_branch_counts_as_the_commit_that_it_stands_at(workshop, monkeypatch):
    recipe = workshop.params.model["roberta"]
    encoder = recipe.encoder.model_copy(update={"revision": None})
    experiment = workshop.experiment("x", {"x": recipe.model_copy(update={"encoder": encoder})})
    records = []
    for commit in ("a" * 40, "b" * 40):
        file = f"snapshots/{commit}/config.json"
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, file=file, **__: file)
        pinning._commit.cache_clear()
        records.append(experiment.record("cpu"))
    pinning._commit.cache_clear()
    assert [record["revision"] for record in records] == ["a" * 40, "b" * 40]


def test_corpora_are_told_apart_by_name_and_not_by_identity(workshop, corpus):
    experiment = workshop.experiment("svm")
    copy = Rows(corpus.copy(), workshop.parts.validation, "sample")
    assert Layout(replace(experiment, validation=[copy])).first_row(copy) == 0
    other = replace(copy, name="other")
    assert Layout(replace(experiment, validation=[other])).first_row(other) == len(corpus)


@pytest.mark.parametrize(
    "module",
    ["detector.committee", "training.outcome", "training.plan", "corpora.split", "core.text"],
)
def test_a_slow_results_mark_follows_the_code_around_its_runs(workshop, edit, module):
    before = mark_of(workshop.params, "svm")
    edit(module)
    assert mark_of(workshop.params, "svm") != before


def test_the_number_of_folds_is_in_the_plan_of_an_entry_that_has_folds(workshop, monkeypatch):
    before = [entry_settings.settings_of(workshop.params, n) for n in ("deep_mpnet", "svm")]
    monkeypatch.setattr(entry_settings, "FOLD_COUNT", 4)
    after = [entry_settings.settings_of(workshop.params, n) for n in ("deep_mpnet", "svm")]
    assert (before[0] == after[0], before[1] == after[1]) == (False, True)


def test_a_teachers_logits_go_only_to_the_texts_that_they_are_of(workshop, tmp_path):
    logits = out_of_fold_logits(workshop.outcome("svm"), "table")
    rows = workshop.parts.validation
    (tmp_path / "metrics/out_of_fold").mkdir(parents=True)
    with chdir(tmp_path):
        logits.to_csv("metrics/out_of_fold/svm.csv", index=False)
        assert taught(rows, "svm", "table")["pcl_target"].notna().all()
        moved = rows.assign(text=np.roll(rows["text"], 1))
        with pytest.raises(PclError, match=f"other texts than {len(rows)} of the rows"):
            taught(moved, "svm", "table")
        logits.drop(columns="text_digest").to_csv("metrics/out_of_fold/svm.csv", index=False)
        with pytest.raises(PclError, match="does not say which texts"):
            taught(rows, "svm", "table")


def test_an_interrupted_cross_validation_leaves_the_committed_files(
    workshop, tmp_path, monkeypatch
):
    def fit_but_the_last(experiment, store):
        finished.append(experiment)
        if len(finished) == 3:
            raise KeyboardInterrupt
        return fit(experiment, store)

    finished, planner = [], workshop.planner()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cross_validate, "SPLIT", tmp_path)
    monkeypatch.setattr(cross_validate, "planner_of", lambda _: planner)
    monkeypatch.setattr(cross_validate, "fit", fit_but_the_last)
    with pytest.raises(KeyboardInterrupt):
        cross_validate.cross_validate(planner.params, "svm")
    assert not (tmp_path / "metrics").exists()
    cross_validate.cross_validate(planner.params, "svm")
    assert len(pd.read_csv("metrics/out_of_fold/svm.csv")) == 180


def test_a_committee_whose_members_hold_out_different_rows_is_refused(workshop):
    recipes = {
        "folded": workshop.params.model["svm"].model_copy(update={"folds": [1]}),
        "both": Committee(kind="committee", members=["folded", "naive_bayes"]),
    }
    with pytest.raises(PclError, match="folded and naive_bayes hold out different rows"):
        workshop.planner(recipes).members("both")


def test_a_detector_as_encoder_passes_on_its_terms_and_says_what_it_does_not(
    workshop, tiny, tmp_path
):
    folder = shutil.copytree(tiny, tmp_path / "news")
    manifest = json.loads((folder / "detector.json").read_text()) | {"trained_on": "dpm"}
    (folder / "detector.json").write_text(json.dumps(manifest))
    recipes = {"again": tiny_recipe(folder, epochs=1)}
    assert workshop.planner(recipes).trained_on("again") == ["sample", "dpm"]
    (caution,) = cautions_on(workshop.outcome("again", recipes))
    assert "taken from the detector news" in caution


def test_pcl_store_removes_only_what_no_entry_uses(project):
    used = {
        kind: project.stored(kind) for kind in ("runs", "trunks", "pairs", "highlighters", "tfidf")
    }
    project.set({"models": ["svm"], "model.svm.c": 2.0})
    project.stages("fit")
    (orphan,) = project.stored("runs") - used["runs"]
    project.run("git", "restore", "params.yaml")
    store = project.root / "data/store"
    for name in ("runs/.partial-x", "runs/mine", "../../.checkpoints/train-0123456789abcdef"):
        (store / name).mkdir()
    listed = project.run("pcl", "store")
    assert "No entry uses 3 of" in listed
    assert orphan in project.stored("runs")
    with Store(store, store).locked("trunks", "busy"):
        assert "A run is using the store" in project.run("pcl", "store", "--prune", fails=True)
    project.run("pcl", "store", "--prune")
    used["runs"].add("mine")
    assert {kind: project.stored(kind) for kind in used} == used
    assert list((project.root / ".checkpoints").iterdir()) == []


def test_onnx_runtimes_telemetry_is_off_before_it_is_imported_unless_the_user_chose(project):
    script = """
import os, sys
class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            sys.exit(os.environ.get("ORT_DISABLE_TELEMETRY", "unset"))
sys.meta_path.insert(0, Spy())
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
os.environ.update(dict(each.split("=") for each in sys.argv[1:]))
import pcl_detect.models.onnx_graph
"""
    assert project.run(sys.executable, "-c", script, fails=True).strip() == "1"
    assert (
        project.run(sys.executable, "-c", script, "ORT_DISABLE_TELEMETRY=0", fails=True).strip()
        == "0"
    )

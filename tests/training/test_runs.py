"""Stale or damaged work never passes for good work, and unfinished work is not lost."""

import json
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.tiny import tiny_phrases, tiny_recipe

from pcl_detect.core.errors import PclError
from pcl_detect.core.hashing import code_digest
from pcl_detect.core.store import Store
from pcl_detect.pipeline.inventory import items_in
from pcl_detect.training import fit, states, transformer
from pcl_detect.training.classical import ClassicalEstimator
from pcl_detect.training.data import add_teacher_targets
from pcl_detect.training.features import Featurizer
from pcl_detect.training.fit import checkpoint_key, train_runs
from pcl_detect.training.phrases import PhraseEstimator
from pcl_detect.training.run import open_runs, save_runs
from pcl_detect.training.summary import out_of_fold_logits


def zero_the_end(path):
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))


def zero_the_middle(path):
    middle = len(content := path.read_bytes()) // 2
    path.write_bytes(content[:middle] + bytes(100) + content[middle + 100 :])


def cut_short(path):
    path.write_bytes(path.read_bytes()[:50])


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store", tmp_path / "checkpoints", "cpu")


@pytest.fixture
def trainings(monkeypatch):
    """Lists the classical trainings. The third is interrupted."""
    started, train = [], ClassicalEstimator.fit

    def counted(*arguments):
        started.append(arguments)
        if len(started) == 3:
            raise KeyboardInterrupt
        return train(*arguments)

    monkeypatch.setattr(ClassicalEstimator, "fit", counted)
    return started


@pytest.mark.parametrize("damage", [zero_the_end, zero_the_middle, cut_short])
def test_damaged_runs_are_refused(workshop, tmp_path, damage):
    planned, path = workshop.planned("svm"), tmp_path / "svm.zip"
    save_runs({"svm": workshop.run(*planned["svm"])}, path)
    with open_runs(path, planned) as runs:
        assert runs["svm"].logits["dev"].shape == (60, 8)
    damage(path)
    with pytest.raises(PclError, match=r"is damaged.*fit@svm"), open_runs(path, planned):
        pass


def test_damaged_states_are_encoded_again(workshop, encoders, store, capsys):
    plan = workshop.plan(tiny_phrases(encoders["bert"], epochs=1))
    before = workshop.run(*plan, store).logits["dev"]
    for shard in store.root.glob("trunks/*/*.f16"):
        zero_the_end(shard)
    with train_runs({"heads": plan}, store) as runs:
        assert (runs["heads"].logits["dev"] == before).all()
    assert "f16 has changed" in capsys.readouterr().err


def test_the_states_of_the_embeddings_are_listed_too(workshop, encoders, store):
    workshop.run(*workshop.plan(tiny_phrases(encoders["bert"], epochs=1, exit_layers=[0])), store)
    assert f"{encoders['bert']}, 0 layers" in [item.about for item in items_in(store, {})]


def test_finished_weights_outlast_a_failure_in_scoring(
    workshop, encoders, store, monkeypatch, capsys
):
    plan = workshop.plan(tiny_phrases(encoders["bert"], epochs=1))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(PhraseEstimator, "marks", lambda *_: 1 / 0)
        workshop.run(*plan, store)
    run = workshop.run(*plan, store)
    assert f"Resuming after step {len(run.facts['losses'])}." in capsys.readouterr().out
    assert (run.logits["dev"] == workshop.run(*plan).logits["dev"]).all()
    assert list(store.checkpoints.iterdir()) == []


def test_of_two_that_need_the_same_states_the_second_waits(
    workshop, store, encoders, corpus, tmp_path, monkeypatch
):
    started, may_finish, passes = threading.Event(), threading.Event(), []
    spec, data = workshop.plan(tiny_recipe(encoders["bert"]))
    Featurizer(spec.features, data).write({"pairs": corpus[:5]}, tmp_path)
    encoder, encode, pairs = spec.recipe.encoder, states.encode_pairs, tmp_path / "pairs"

    def slowly(*arguments):
        passes.append(arguments)
        started.set()
        assert may_finish.wait(30)
        encode(*arguments)

    monkeypatch.setattr(states, "encode_pairs", slowly)
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(states.stored_states, store, encoder, pairs, [2])
        assert started.wait(30)
        second = threads.submit(states.stored_states, replace(store), encoder, pairs, [2])
        with pytest.raises(TimeoutError):
            second.result(0.3)
        may_finish.set()
    assert (first.result(), len(passes)) == (second.result(), 1)


def test_experiments_share_a_highlighter_only_if_it_reads_frozen_states(
    workshop, encoders, store, monkeypatch
):
    trained, train = [], transformer.train_highlighter
    monkeypatch.setattr(transformer, "train_highlighter", lambda *a: trained.append(1) or train(*a))

    def marks(layers=1, **changes):
        recipe = tiny_recipe(encoders["bert"], epochs=1, trained_layers=layers)
        return workshop.run(*workshop.plan(recipe, **changes), store).marks("dev").scores

    assert (marks(weighting="none") == marks(weighting="ins")).all()
    assert len(trained) == 1
    marks(seed=2), marks(layers=2, weighting="none"), marks(layers=2, weighting="ins")
    assert len(trained) == 4


def test_a_comment_does_not_encode_again_and_a_change_of_code_does(tmp_path):
    def digest(source):
        (tmp_path / "layers.py").write_text(source)
        return code_digest([tmp_path]), code_digest([tmp_path / "layers.py"])

    plain = digest("WIDTH = 1\n")
    assert digest("# Why.\nWIDTH = (\n    1\n)\n") == plain
    assert set(digest("WIDTH = 2\n")).isdisjoint(plain)


def test_unfinished_work_is_keyed_by_its_settings_rows_and_code(workshop, store, monkeypatch):
    def key(**changes):
        return checkpoint_key(*workshop.planned("svm", **changes)["svm"], store)

    keys = [key(), key(seed=2), key(weighting="ins"), key(ratio=1)]
    assert key() == keys[0]
    monkeypatch.setattr(fit, "CODE_DIGEST", "edited")
    assert len({*keys, key()}) == 5


def test_each_corpus_keeps_its_own_places_among_a_runs_rows(workshop, corpus):
    recipe = workshop.params.model["svm"].model_copy(update={"also_train": ["starter"]})
    _, data = workshop.plan(recipe)
    assert list(data.corpora) == ["sample", "starter"]
    both = pd.concat(data.corpora.values(), ignore_index=True)
    assert data.train["text"].equals(both["text"].loc[data.train.index])
    second = data.train[data.train["corpus"] == "starter"]
    assert list(second.index - len(corpus)) == list(workshop.parts.train.index)


def test_a_corpus_that_is_trained_and_tested_on_keeps_its_test_rows_out_of_training(workshop):
    changes = {"train_on": "starter", "also_test": ["starter"]}
    _, data = workshop.plan(workshop.params.model["svm"].model_copy(update=changes))
    assert len(data.tests["starter"]) == len(workshop.parts.dev)
    assert set(data.tests["starter"].index).isdisjoint(data.train.index)


def test_a_teachers_logits_go_only_to_the_texts_that_they_are_of(workshop, tmp_path):
    logits = out_of_fold_logits(workshop.ensemble("svm")).assign(corpus="table")
    rows = workshop.parts.validation
    (tmp_path / "metrics/out_of_fold").mkdir(parents=True)
    with chdir(tmp_path):
        logits.to_csv("metrics/out_of_fold/svm.csv", index=False)
        assert add_teacher_targets(rows, "svm", "table")["pcl_target"].notna().all()
        with pytest.raises(PclError, match="none of the training rows"):
            add_teacher_targets(workshop.parts.train, "svm", "table")
        moved = rows.assign(text=np.roll(rows["text"], 1))
        with pytest.raises(PclError, match=f"other texts than {len(rows)} of the rows"):
            add_teacher_targets(moved, "svm", "table")
        logits.drop(columns="text_digest").to_csv("metrics/out_of_fold/svm.csv", index=False)
        with pytest.raises(PclError, match="does not say which texts"):
            add_teacher_targets(rows, "svm", "table")


def test_an_interrupted_cross_validation_keeps_its_finished_runs(workshop, store, trainings):
    validation = workshop.params.validation.model_copy(update={"folds": 3})
    planned = workshop.planned("svm", validation=validation)
    with pytest.raises(KeyboardInterrupt), train_runs(planned, store):
        pass
    with train_runs(planned, store) as runs:
        assert list(runs) == ["svm.1", "svm.2", "svm.3"]
    assert len(trainings) == 4


def test_a_detector_as_encoder_passes_on_its_terms_and_says_what_it_does_not(
    workshop, tiny, tmp_path
):
    folder = shutil.copytree(tiny, tmp_path / "news")
    manifest = json.loads((folder / "detector.json").read_text()) | {"trained_on": "dpm"}
    (folder / "detector.json").write_text(json.dumps(manifest))
    ensemble = workshop.ensemble("again", {"again": tiny_recipe(folder, epochs=1)})
    assert ensemble.trained_on == ["sample", "dpm"]
    (caution,) = ensemble.cautions
    assert "taken from the detector news" in caution


def test_pcl_store_removes_only_its_own_files_that_no_entry_uses(project):
    used, store = project.stored("trunks"), project.root / "data/store"
    orphans = [store / "trunks" / (digit * 16) for digit in "01"]
    for orphan in orphans:
        shutil.copytree(store / "trunks" / min(used), orphan)
    unfinished = project.root / ".checkpoints/train-0123456789abcdef"
    for folder in (store / "trunks/.partial-x", store / "trunks/mine", unfinished):
        folder.mkdir()
    (unfinished / "checkpoint.pt").touch()
    for folder in (orphans[0], unfinished):
        (folder / "notes.txt").write_text("mine")
    assert "Unused: 5 of 8" in project.run("pcl", "store")
    with Store(store, store).lock("busy"):
        assert "A run is using the store" in project.run("pcl", "store", "--prune", fails=True)
    assert orphans[0].name in project.run("pcl", "store", "--prune")
    assert project.stored("trunks") == {*used, "mine", orphans[0].name}
    for folder in (orphans[0], unfinished):
        assert [path.name for path in folder.iterdir()] == ["notes.txt"]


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

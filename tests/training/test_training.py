import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.project import ROOT
from support.tiny import inputs_for, tiny_recipe
from transformers import get_scheduler

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS
from pcl_detect.core.params import GRADE_TARGETS, load_params
from pcl_detect.corpora.weighting import row_weights
from pcl_detect.features import devices
from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.tfidf import Vocabulary
from pcl_detect.models.network import Network
from pcl_detect.training.classical.estimators import as_arrays, estimator
from pcl_detect.training.fitting.job import Job
from pcl_detect.training.fitting.steps import targets_of
from pcl_detect.training.transformer import loop as training

PARAMS = load_params(ROOT / "params.yaml")
CLASSICAL = ["svm", "naive_bayes", "decision_tree", "perceptron", "gradient_boosting"]


@pytest.fixture
def job(parts):
    weights = row_weights(parts.train, LABELS, "isns", PARAMS.beta)
    return Job(parts.train, parts.validation, list(LABELS), weights, seed=1)


def fit(recipe, job, corpus):
    network, inputs = Network.pretrained(recipe, job.labels, job.seed), inputs_for(recipe, corpus)
    losses = training.fit(network, inputs, job, recipe)
    return losses, inputs.logits(network, job.train.index.to_numpy())


@pytest.mark.parametrize("shape", ["linear", "constant"])
def test_full_fine_tuning_takes_the_same_steps_as_the_stock_model(encoders, corpus, job, shape):
    settings = {"epochs": 4, "batch_size": 99, "warmup": 0, "schedule": shape}
    recipe = tiny_recipe(encoders["albert"], 0, trained_layers=None, **settings)
    rows = job.train[job.train["text"].str.len() < 130]
    job = replace(job, train=rows, weights=np.ones((len(rows), len(LABELS))))
    network = Network.pretrained(recipe, LABELS, 0)
    network.model.dropout.p = 0
    stock, targets = copy.deepcopy(network.model), targets_of(job, False, GRADE_TARGETS)
    losses = training.fit(
        network, inputs_for(recipe, corpus), job, recipe.model_copy(update={"soft_targets": False})
    )

    tokenizer = load_tokenizer(recipe.encoder.name)
    batch = tokenizer(list(rows["context"]), list(rows["text"]), padding=True, return_tensors="pt")
    groups = [{"params": [w], "weight_decay": 0.01 * (w.ndim > 1)} for w in stock.parameters()]
    optimizer = torch.optim.AdamW(groups, recipe.learning_rate)
    schedule = get_scheduler(shape, optimizer, 0, 4)
    for ours in losses:
        loss = stock(**batch, labels=targets).loss
        assert ours == pytest.approx(loss.item(), abs=1e-4)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(stock.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    assert len(losses) == 4
    assert losses[-1] < 0.9 * losses[0]


@pytest.mark.parametrize(("family", "frozen"), [("distilbert", 2), ("electra", 0)])
def test_weighting_raises_the_scores_of_rare_labels(encoders, corpus, job, family, frozen):
    recipe = tiny_recipe(encoders[family], frozen, trained_layers=None, epochs=3)
    plain, weighted = (
        fit(
            recipe, replace(job, weights=row_weights(job.train, LABELS, name, PARAMS.beta)), corpus
        )[1]
        for name in ("none", "ins")
    )
    assert (weighted.mean(axis=0) > plain.mean(axis=0)).all()


def test_soft_targets_come_from_the_grades_where_there_are_any(job):
    hard, soft = (targets_of(job, soft, GRADE_TARGETS).numpy() for soft in (False, True))
    assert (hard == job.train[list(LABELS)].to_numpy()).all()
    assert soft[:, 0] == pytest.approx(job.train["grade"].to_numpy() / 4)
    assert (soft[:, 1:] == hard[:, 1:]).all()
    ungraded = replace(job, train=job.train.assign(grade=None))
    assert (targets_of(ungraded, True, GRADE_TARGETS).numpy() == hard).all()


def test_a_nan_loss_stops_training(encoders, corpus, job):
    with pytest.raises(PclError, match=r"NaN at step \d+.*learning_rate"):
        fit(tiny_recipe(encoders["bert"], learning_rate=1e30), job, corpus)


def test_mixed_precision_trains_like_float32(encoders, corpus, job, monkeypatch):
    recipe = tiny_recipe(encoders["bert"], 0, trained_layers=2, epochs=1)
    exact, _ = fit(recipe, job, corpus)
    monkeypatch.setattr(devices, "bfloat16_is_faster", lambda _: True)
    mixed, _ = fit(recipe, job, corpus)
    assert mixed != exact
    assert mixed == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize(
    ("listed", "working", "expected"),
    [
        (["cuda", "mps"], ["cuda", "mps"], "cuda"),
        (["mps"], ["mps"], "mps"),
        (["cuda"], [], "cpu"),
        ([], [], "cpu"),
    ],
)
def test_auto_takes_the_first_device_that_works(monkeypatch, caplog, listed, working, expected):
    def ones(size, device):
        if device not in working:
            raise RuntimeError("no kernel image is available")
        return torch.full([size], 1)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in listed)
    monkeypatch.setattr(torch.mps, "is_available", lambda: "mps" in listed)
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(devices, "_best_device", devices._best_device.__wrapped__)
    with caplog.at_level("INFO", "pcl_detect"):
        assert devices.pick_device("auto").type == expected
    assert f"Device: {expected}" in caplog.text
    assert ("no kernel image" in caplog.text) == (listed != working)
    if expected != "cuda":
        with pytest.raises(PclError, match="cuda is not available"):
            devices.pick_device("cuda")


@pytest.mark.parametrize("name", CLASSICAL)
def test_stored_arrays_decide_as_scikit_learn_does(parts, job, name):
    vocabulary = Vocabulary.fit(parts.train, PARAMS.tfidf)
    train, dev = (
        vocabulary.matrix(rows["text"], rows["context"]) for rows in (parts.train, parts.dev)
    )
    fitted = estimator(PARAMS.model[name], 0).fit(
        train, parts.train["pcl"], sample_weight=job.weights[:, 0]
    )
    scores = as_arrays(fitted)(dev)
    assert ((scores > 0) == fitted.predict(dev)).all()
    if hasattr(fitted, "decision_function"):
        assert scores == pytest.approx(fitted.decision_function(dev))
    else:
        assert 1 / (1 + np.exp(-scores)) == pytest.approx(fitted.predict_proba(dev)[:, 1], abs=2e-3)


def test_tfidf_settings_shape_the_terms(parts):
    def terms(**changes):
        return set(Vocabulary.fit(parts.train, PARAMS.tfidf.model_copy(update=changes)).terms)

    assert {"families", "the", ",", "of the"} <= terms(lemmatise=False, max_ngram=2)
    strict = terms(
        lemmatise=True, drop_stop_words=True, drop_punctuation_and_numbers=True, max_ngram=1
    )
    assert "family" in strict
    assert not strict & {"families", "the", ",", "poor family"}

"""Hard negatives, and the cross-validation that judges a recipe."""

import numpy as np
import pandas as pd
import pytest
import torch
from support.tiny import tiny_recipe

from pcl_detect.core.labels import LABELS
from pcl_detect.core.params import load_params
from pcl_detect.core.store import Store
from pcl_detect.corpora.split import folds_of
from pcl_detect.features.pairs import Pairs
from pcl_detect.models.network import Network
from pcl_detect.training.fitting.checkpoint import Checkpoint
from pcl_detect.training.fitting.job import Job
from pcl_detect.training.fitting.steps import drawn
from pcl_detect.training.fitting.trunks import trunks_of
from pcl_detect.training.transformer import loop as training
from pcl_detect.training.transformer.hard_negatives import chances_of, fit_recipe
from pcl_detect.training.transformer.inputs import Inputs


@pytest.fixture
def job(parts):
    return Job(parts.train, parts.validation, list(LABELS), np.ones((len(parts.train), 8)), seed=1)


@pytest.fixture
def inputs(trained):
    pairs, store = trained.root / "data/features/tiny/tiny/sample", trained.root / "data/store"
    encoder = load_params(trained.root / "params.yaml").model["tiny"].encoder
    return Inputs(Pairs.load(pairs), trunks_of(Store(store, store, "cpu"), encoder, pairs, [2])[2])


def trained_weights(network):
    weights = (weight.detach() for weight in network.model.parameters() if weight.requires_grad)
    return torch.cat([weight.flatten() for weight in weights])


def test_only_plain_negatives_are_thinned(encoders, job, inputs):
    recipe = tiny_recipe(encoders["roberta"], negative_share=0.25)
    chances = chances_of(Network.pretrained(recipe, LABELS, 0), inputs, job, recipe)
    plain = job.train["grade"].eq(0).to_numpy()
    assert (chances[~plain] == 1).all()
    assert chances[plain].mean() == pytest.approx(0.25)
    assert 0 < chances[plain].min() < chances[plain].max() < 1


def test_drawn_rows_all_weigh_the_same_in_the_long_run(job):
    chances = np.random.default_rng(0).uniform(0.1, 1, len(job.train))
    draws = drawn(job, chances, epochs=1000)
    assert len(draws.train) == pytest.approx(1000 * chances.sum(), rel=0.001)
    totals = pd.Series(draws.weights[:, 0]).groupby(draws.train.index).sum()
    assert totals.to_numpy() == pytest.approx(1000 * chances.mean(), rel=0.01)
    assert len(totals) == len(job.train)


def test_without_a_trunk_negatives_are_drawn_evenly(encoders, job, inputs):
    recipe = tiny_recipe(encoders["roberta"], frozen=0, negative_share=0.5)
    chances = chances_of(Network.pretrained(recipe, LABELS, 0), inputs, job, recipe)
    assert chances.tolist() == np.where(job.train["grade"].eq(0), 0.5, 1).tolist()


def test_an_interrupted_run_draws_the_same_rows_again(encoders, job, inputs, tmp_path, monkeypatch):
    recipe = tiny_recipe(encoders["roberta"], epochs=2, negative_share=0.25)
    taken, step = [], training.NetworkLearner.step

    def fit(folder):
        network = Network.pretrained(recipe, LABELS, 1)
        losses = fit_recipe(network, inputs, job, recipe, Checkpoint(tmp_path / folder, 0))
        return losses, trained_weights(network)

    def stop_once(run, number):
        taken.append(number)
        if taken == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return step(run, number)

    losses, weights = fit("unbroken")
    assert len(losses) < 0.75 * recipe.epochs * len(job.train) / recipe.batch_size
    monkeypatch.setattr(training.NetworkLearner, "step", stop_once)
    with pytest.raises(KeyboardInterrupt):
        fit("broken")
    assert torch.equal(fit("broken")[1], weights)
    assert len(taken) == len(losses) + 1


def test_folds_score_each_training_row_once_and_never_dev(corpus, parts):
    folds = list(folds_of(corpus, parts, 3))
    scored = sorted(row for _, held_out in folds for row in held_out.index)
    assert scored == sorted([*parts.train.index, *parts.validation.index])
    for train, held_out in folds:
        assert set(train["group"]).isdisjoint(held_out["group"])
        assert set(train.index).isdisjoint(parts.dev.index)

"""Hard negatives, averaged runs, and the cross-validation that judges them."""

import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from pydantic import ValidationError
from support.tiny import tiny_recipe

from pcl_detect.evaluation.cross_validation import folds_of
from pcl_detect.labels import LABELS
from pcl_detect.models import averaging, training
from pcl_detect.models.hard_negatives import chances_of, drawn
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.job import Job
from pcl_detect.models.network import Network
from pcl_detect.models.progress import Checkpoint


@pytest.fixture
def job(parts):
    return Job(parts.train, parts.validation, list(LABELS), np.ones((len(parts.train), 8)), seed=1)


@pytest.fixture
def inputs(trained):
    return Inputs.load(trained.root / "data/pairs/tiny", trained.root / "data/trunks/tiny")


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


def test_hard_negatives_need_a_trunk(encoders):
    with pytest.raises(ValidationError, match="negative_share: should be 1"):
        tiny_recipe(encoders["roberta"], frozen=0, negative_share=0.5)


def test_runs_average_to_their_mean_also_when_interrupted(
    encoders, job, inputs, tmp_path, monkeypatch
):
    recipe, alone = tiny_recipe(encoders["roberta"], epochs=1, runs=2), []
    for seed in (1, 2):
        network = Network.pretrained(recipe, LABELS, 1)
        training.fit(network, inputs, replace(job, seed=seed), recipe)
        alone.append(trained_weights(network))
    assert not torch.allclose(*alone)

    taken, step = [], training.Run.step

    def stop_once_in_the_second_run(run, number):
        taken.append((run.job.seed, number))
        if taken[-1] == (2, 3) and taken.count((2, 3)) == 1:
            raise KeyboardInterrupt
        return step(run, number)

    def fit():
        network = Network.pretrained(recipe, LABELS, 1)
        averaging.fit_averaged(network, inputs, job, recipe, Checkpoint(tmp_path, 0))
        return trained_weights(network)

    monkeypatch.setattr(training.Run, "step", stop_once_in_the_second_run)
    with pytest.raises(KeyboardInterrupt):
        fit()
    assert torch.equal(fit(), sum(alone) / 2)
    assert len(taken) == len(set(taken)) + 1


def test_folds_score_each_training_row_once_and_never_dev(corpus, parts):
    folds = list(folds_of(corpus, parts))
    scored = sorted(row for _, held_out in folds for row in held_out.index)
    assert scored == sorted([*parts.train.index, *parts.validation.index])
    for train, held_out in folds:
        assert set(train["group"]).isdisjoint(held_out["group"])
        assert set(train.index).isdisjoint(parts.dev.index)


def test_cross_validation_prints_each_fold_and_changes_no_result(project):
    before, command = project.results(), (sys.executable, "-m", "stages.cross_validate")
    *folds, mean = map(
        float, re.search(r"^pcl (.*)", project.run(*command, "tiny"), re.M)[1].split()
    )
    assert len(set(folds)) == 3
    assert mean == pytest.approx(np.mean(folds), abs=0.001)
    assert project.results() == before

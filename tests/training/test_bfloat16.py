"""`encoder.bfloat16`. A processor without it emulates it, so these run anywhere."""

import numpy as np
import pytest
import torch
from support.tiny import inputs_for, tiny_recipe

from pcl_detect.core.labels import LABELS
from pcl_detect.features import devices, trunk
from pcl_detect.models.network import Network
from pcl_detect.training.fitting.job import Job
from pcl_detect.training.transformer import loop as training
from pcl_detect.training.transformer.inputs import Inputs, JoinedInputs

CASES = [(False, False), (False, True), (True, False), (True, True)]


def asking(recipe, bfloat16):
    encoder = recipe.encoder.model_copy(update={"bfloat16": bfloat16})
    return recipe.model_copy(update={"encoder": encoder})


def test_the_trunk_is_rounded_only_if_asked_and_able(encoders, corpus, tmp_path, monkeypatch):
    recipe, states = tiny_recipe(encoders["roberta"]), []
    inputs_for(recipe, corpus).pairs.save(tmp_path)
    for asked, able in CASES:
        monkeypatch.setattr(trunk, "has_bfloat16", lambda _, able=able: able)
        target, encoder = tmp_path / f"{asked}{able}", asking(recipe, asked).encoder
        trunk.encode_pairs(encoder, tmp_path, {2: target}, torch.device("cpu"))
        states.append(np.fromfile(min(target.iterdir()), np.float16).astype(float))
    errors = [np.linalg.norm(other - states[0]) / np.linalg.norm(states[0]) for other in states]
    assert errors[:3] == [0, 0, 0]
    assert 0 < errors[3] < 0.02


def test_training_is_rounded_only_if_asked_and_able(encoders, corpus, parts, monkeypatch):
    recipe, losses = tiny_recipe(encoders["roberta"], trained_layers=2, epochs=1), []
    job = Job(parts.train, parts.validation, list(LABELS), np.ones((len(parts.train), 8)), seed=1)
    for asked, able in CASES:
        monkeypatch.setattr(devices, "has_bfloat16", lambda _, able=able: able)
        network = Network.pretrained(recipe, LABELS, 1)
        losses.append(training.fit(network, inputs_for(recipe, corpus), job, asking(recipe, asked)))
    assert losses[0] == losses[1] == losses[2] != losses[3]
    assert losses[3] == pytest.approx(losses[0], abs=0.05)


def test_several_corpora_train_from_their_trunks(encoders, corpus, parts, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "has_bfloat16", lambda _: True)
    recipe = asking(tiny_recipe(encoders["mpnet"], trained_layers=2, epochs=1), True)
    inputs = inputs_for(recipe, corpus)
    inputs.pairs.save(tmp_path)
    states = tmp_path / "states"
    trunk.encode_pairs(recipe.encoder, tmp_path, {2: states}, torch.device("cpu"))
    alone = Inputs(inputs.pairs, states)
    job = Job(parts.train, parts.validation, list(LABELS), np.ones((len(parts.train), 8)), seed=1)
    losses = [
        training.fit(Network.pretrained(recipe, LABELS, 1), each, job, recipe)
        for each in (alone, JoinedInputs.of([alone, alone]))
    ]
    assert losses[0] == losses[1]

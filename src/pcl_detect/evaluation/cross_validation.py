"""Judging a transformer's recipe inside train, more steadily than one validation split can."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from pcl_detect.corpora.schema import labels_for
from pcl_detect.corpora.split import Parts, drop_negatives
from pcl_detect.devices import pick_device
from pcl_detect.evaluation.measures import average_precision
from pcl_detect.labels import PCL
from pcl_detect.models.hard_negatives import fit_recipe
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.job import Job
from pcl_detect.models.network import Network
from pcl_detect.models.progress import Checkpoint
from pcl_detect.models.weighting import row_weights
from pcl_detect.params import Params, Transformer

FOLDS = 3


def folds_of(corpus: pd.DataFrame, parts: Parts) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """The rows to train on and to score. No dev row is in either, and no article in both."""
    rows = corpus.drop(parts.dev.index)
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
    for train, held_out in folds.split(rows, rows[PCL], rows["group"]):
        yield rows.iloc[train], rows.iloc[held_out]


def score_fold(
    params: Params,
    recipe: Transformer,
    inputs: Inputs,
    fold: tuple[pd.DataFrame, pd.DataFrame],
    checkpoint: Checkpoint,
) -> dict[str, float]:
    """Each label's average precision."""
    train, held_out = drop_negatives(fold[0], params.ratio, params.seed), fold[1]
    labels = labels_for(params.task, train)
    weights = row_weights(train, labels, params.weighting, params.beta)
    network = Network.pretrained(recipe, labels, params.seed)
    network.model.to(pick_device(params.device))
    job = Job(train, held_out, labels, weights, params.seed)
    fit_recipe(network, inputs, job, recipe, checkpoint)
    logits, once = inputs.logits(network, held_out.index.to_numpy()), np.ones(len(held_out))
    return {
        label: float(average_precision(held_out[label].to_numpy(bool), scores, once))
        for label, scores in zip(labels, logits.T, strict=True)
    }

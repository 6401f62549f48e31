"""Drawing fresh negatives for each epoch, those that look like PCL most often."""

import numpy as np
import torch
from numpy.typing import NDArray

from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Transformer
from pcl_detect.models.network import Network
from pcl_detect.training.fitting.checkpoint import Checkpoint
from pcl_detect.training.fitting.job import Job
from pcl_detect.training.fitting.steps import drawn, is_plain
from pcl_detect.training.transformer.inputs import Inputs
from pcl_detect.training.transformer.loop import fit

# This part of the draws ignores difficulty, which bounds the weights.
EVEN_SHARE = 0.3
# Strong, so that the probe cannot learn the hard negatives by heart.
PROBE_C = 0.002


def fit_recipe(
    network: Network, inputs: Inputs, job: Job, recipe: Transformer, checkpoint: Checkpoint
) -> list[float]:
    """Train in place on the recipe's share of the negatives, and return each step's loss."""
    if recipe.negative_share < 1:
        job = drawn(job, chances_of(network, inputs, job, recipe), recipe.epochs)
        recipe = recipe.model_copy(update={"epochs": 1})
    return fit(network, inputs, job, recipe, checkpoint)


def chances_of(
    network: Network, inputs: Inputs, job: Job, recipe: Transformer
) -> NDArray[np.float64]:
    """Each training row's chance to be in an epoch: 1 unless all its targets are 0.

    With no trunk there is nothing cheap to rank the negatives by, so they are drawn evenly.
    """
    negative = is_plain(job, recipe)
    if not network.frozen_layers or job.train[PCL].nunique() < 2:
        return np.where(negative, recipe.negative_share, 1.0)
    # Imported here, as it takes a second that most recipes need not pay.
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    windows = inputs.pairs.first_windows(job.train.index.to_numpy())
    trunks = (inputs.batch(network, [window])[1] for window in windows)
    pooled = torch.stack([t.float().mean(0) for t in trunks if t is not None])
    means = StandardScaler().fit_transform(pooled.numpy())
    probe = LogisticRegression(C=PROBE_C).fit(means, job.train[PCL].to_numpy(bool))
    # A row is worth drawing in proportion to the spread of its gradient.
    hardness = np.sqrt(probe.predict_proba(means)[:, 1])
    worth = EVEN_SHARE + (1 - EVEN_SHARE) * hardness / hardness[negative].mean()
    return np.where(negative, np.minimum(recipe.negative_share * worth, 1), 1).astype(np.float64)

"""From a recipe and tokenized rows to a trained transformer with its highlighter."""

import torch

from pcl_detect.core.params import Transformer
from pcl_detect.features.pairs import contexts_of
from pcl_detect.models.highlighter import fit_highlighter
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.job import Job, Trained
from pcl_detect.models.network import Network
from pcl_detect.training.progress import Checkpoint
from pcl_detect.training.transformer.hard_negatives import fit_recipe


def train_network(
    recipe: Transformer, job: Job, inputs: Inputs, device: torch.device, checkpoint: Checkpoint
) -> tuple[Network, list[float]]:
    """The trained network, and each step's loss."""
    network = Network.pretrained(recipe, job.labels, job.seed)
    network.model.to(device)
    return network, fit_recipe(network, inputs, job, recipe, checkpoint)


def train_transformer(
    recipe: Transformer, job: Job, inputs: Inputs, device: torch.device, checkpoint: Checkpoint
) -> Trained:
    """For a program that wants a scorer in memory. `training.fit` stores its run instead."""
    from pcl_detect.models.transformer import TransformerScorer

    network, losses = train_network(recipe, job, inputs, device, checkpoint)
    highlighter = fit_highlighter(network, inputs, job.train, job.validation, job.seed)
    keyword = contexts_of(job.train, recipe.encoder.keyword) is not None
    scorer = TransformerScorer.of(network, recipe.encoder, keyword, highlighter)
    return Trained(scorer, inputs.logits(network, job.validation.index.to_numpy()), losses)

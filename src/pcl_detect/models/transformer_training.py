"""From a recipe and tokenized rows to a trained transformer with its highlighter."""

import torch

from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.pairs import contexts_of
from pcl_detect.models.hard_negatives import fit_recipe
from pcl_detect.models.highlighter import fit_highlighter
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.job import Job, Trained
from pcl_detect.models.network import Network
from pcl_detect.models.progress import Checkpoint
from pcl_detect.models.transformer import InputSettings, TransformerScorer
from pcl_detect.params import Transformer


def train_transformer(
    recipe: Transformer, job: Job, inputs: Inputs, device: torch.device, checkpoint: Checkpoint
) -> Trained:
    network = Network.pretrained(recipe, job.labels, job.seed)
    network.model.to(device)
    losses = fit_recipe(network, inputs, job, recipe, checkpoint)
    encoder = recipe.encoder
    scorer = TransformerScorer(
        network,
        load_tokenizer(encoder.name, encoder.revision),
        InputSettings(
            keyword=contexts_of(job.train, encoder.keyword) is not None,
            max_tokens=encoder.max_tokens,
            frozen_layers=encoder.frozen_layers,
        ),
        fit_highlighter(network, inputs, job.train, job.validation, job.seed),
    )
    return Trained(scorer, inputs.logits(network, job.validation.index.to_numpy()), losses)

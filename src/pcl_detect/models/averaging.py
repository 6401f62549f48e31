"""Several training runs from one start, averaged into one network of the same size."""

from dataclasses import replace

import torch
from safetensors.torch import load_file, save

from pcl_detect.files import whole
from pcl_detect.models.hard_negatives import chances_of, drawn
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.job import Job
from pcl_detect.models.network import Network
from pcl_detect.models.progress import Checkpoint
from pcl_detect.models.training import fit
from pcl_detect.params import Transformer

_LOSSES = "losses"


def fit_averaged(
    network: Network, inputs: Inputs, job: Job, recipe: Transformer, checkpoint: Checkpoint
) -> list[float]:
    """Train in place, and return each step's loss, run after run."""
    chances = chances_of(network, inputs, job, recipe) if recipe.negative_share < 1 else None

    def fit_once(job: Job, checkpoint: Checkpoint) -> list[float]:
        if chances is None:
            return fit(network, inputs, job, recipe, checkpoint)
        one_pass = recipe.model_copy(update={"epochs": 1})
        return fit(network, inputs, drawn(job, chances, recipe.epochs), one_pass, checkpoint)

    if recipe.runs == 1:
        return fit_once(job, checkpoint)

    named = network.model.named_parameters()
    weights = {name: weight.detach() for name, weight in named if weight.requires_grad}
    start = {name: weight.clone() for name, weight in weights.items()}
    total = {name: torch.zeros_like(weight) for name, weight in weights.items()}
    losses: list[float] = []
    for run in range(recipe.runs):
        part = checkpoint.part(f"run-{run}")
        if not (finished := part.folder / "finished.safetensors").exists():
            print(f"Run {run + 1} of {recipe.runs}", flush=True)
            for name, weight in weights.items():
                weight.copy_(start[name])
            steps = torch.tensor(fit_once(replace(job, seed=job.seed + run), part))
            with whole(finished) as draft:
                draft.write_bytes(save(weights | {_LOSSES: steps}))
        ended = load_file(finished)
        losses += ended.pop(_LOSSES).tolist()
        for name, weight in ended.items():
            total[name] += weight.to(total[name].device)
    for name, weight in weights.items():
        weight.copy_(total[name] / recipe.runs)
    return losses

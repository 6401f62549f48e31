"""The training loop: random batches with no padding, resumable at any step."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import target_column
from pcl_detect.core.params import Transformer
from pcl_detect.features.devices import trains_in_bfloat16
from pcl_detect.models.network import Network, is_head
from pcl_detect.training.fitting.checkpoint import Checkpoint
from pcl_detect.training.fitting.job import Job
from pcl_detect.training.fitting.steps import (
    batches_of,
    begin_step,
    take_steps,
    targets_of,
    weights_of,
)
from pcl_detect.training.transformer.inputs import Inputs

MAX_GRADIENT_NORM = 1.0


def _with_teacher(targets: Tensor, job: Job, share: float) -> Tensor:
    """Move each target towards the teacher's probability, where the row has one."""
    taught = job.train.reindex(columns=list(map(target_column, job.labels))).to_numpy(np.float32)
    return torch.where(
        torch.tensor(np.isnan(taught)), targets, targets.lerp(torch.tensor(taught), share)
    )


class NetworkLearner:
    """Trains a network in place. A long paragraph gives its first window."""

    def __init__(self, network: Network, inputs: Inputs, job: Job, recipe: Transformer) -> None:
        self.network, self.inputs, self.job, self.recipe = network, inputs, job, recipe
        self.optimizer = _optimizer(network, recipe)
        self.windows = inputs.pairs.first_windows(job.train.index.to_numpy())
        self.batches = batches_of(len(self.windows), recipe, job.seed)
        targets = targets_of(job, recipe.soft_targets, recipe.grade_targets)
        self.targets = _with_teacher(targets, job, recipe.teacher_share)
        self.weights = weights_of(job, recipe)
        self._word_gradient = _lasting_word_gradient(network)

    def step(self, step: int) -> float:
        """Learn from this step's batch, and return its loss."""
        model, steps = self.network.model.train(), len(self.batches)
        begin_step(self.optimizer, self.recipe, self.job.seed, step, steps)
        loss = self._loss(self.batches[step])
        if self._word_gradient is not None:
            model.get_input_embeddings().weight.grad = self._word_gradient.zero_()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        if not math.isfinite((loss + norm).item()):
            raise PclError(
                f"The loss or its gradient turned NaN at step {step + 1} of {steps}. "
                "Lower the model's learning_rate and head_learning_rate."
            )
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()

    def _loss(self, batch: NDArray[np.int64]) -> Tensor:
        network, device = self.network, self.network.model.device
        mixed = trains_in_bfloat16(self.recipe.encoder, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            logits = network.logits(*self.inputs.batch(network, self.windows[batch]))
        return functional.binary_cross_entropy_with_logits(
            logits.float(), self.targets[batch].to(device), self.weights[batch].to(device)
        )


def fit(
    network: Network,
    inputs: Inputs,
    job: Job,
    recipe: Transformer,
    checkpoint: Checkpoint | None = None,
) -> list[float]:
    """Train to the end and return each step's loss."""
    losses = take_steps(NetworkLearner(network, inputs, job, recipe), checkpoint)
    network.model.eval()
    return losses


def _lasting_word_gradient(network: Network) -> Tensor | None:
    """A buffer into which each step adds only the rows of its own words.

    The gradient is the same, but a CPU spends a twentieth of a step allocating it afresh.
    """
    words = network.model.get_input_embeddings()
    if not (words.weight.requires_grad and network.layers and words.weight.is_cpu):
        return None
    words.sparse = True
    return torch.zeros_like(words.weight)


def _optimizer(network: Network, recipe: Transformer) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    layers_above = {
        weight: above
        for above, layer in enumerate(reversed(network.layers))
        for weight in layer.stock.parameters()
    }
    for name, weight in network.model.named_parameters():
        if weight.requires_grad:
            slowed = recipe.layer_decay ** layers_above.get(weight, len(network.layers))
            rate = recipe.head_learning_rate if is_head(name) else recipe.learning_rate * slowed
            # Biases and normalisation scales do not decay, as in transformers.Trainer.
            decay = recipe.weight_decay if weight.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": weights, "peak_lr": rate, "weight_decay": decay}
            for (rate, decay), weights in groups.items()
        ],
        fused=True,
    )

"""What the training loops share: targets, batches, the schedule, and going on after a stop."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pcl_detect.core.labels import PCL
from pcl_detect.core.params import OnEncoder
from pcl_detect.core.progress import progress_bar
from pcl_detect.training.fitting.checkpoint import Checkpoint
from pcl_detect.training.fitting.job import Job

Batches = list[NDArray[np.int64]]


class Learner(Protocol):
    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    @property
    def batches(self) -> Batches: ...

    def step(self, step: int) -> float:
        """Learn from this step's batch, and return its loss."""
        ...


def take_steps(learner: Learner, checkpoint: Checkpoint | None, delay: float = 0) -> list[float]:
    """Train to the end and return each step's loss. Progress shows after `delay` seconds."""
    losses = checkpoint.restore(learner.optimizer) if checkpoint else []
    done, steps = len(losses), len(learner.batches)
    for step in progress_bar(
        range(done, steps),
        "Training",
        steps,
        initial=done,
        unit="step",
        smoothing=0.02,
        mininterval=2,
        delay=delay,
    ):
        losses.append(learner.step(step))
        if checkpoint:
            # The last step is always saved, as scoring the held-out rows takes long too.
            save = checkpoint.save if step == steps - 1 else checkpoint.save_if_due
            save(learner.optimizer, losses)
    return losses


def begin_step(
    optimizer: torch.optim.Optimizer, recipe: OnEncoder, seed: int, step: int, steps: int
) -> None:
    # Dropout depends on the seed and the step alone, so a resumed run repeats an unbroken one.
    torch.manual_seed(int(np.random.SeedSequence([seed, step]).generate_state(1)[0]))
    for group in optimizer.param_groups:
        group["lr"] = group["peak_lr"] * _schedule(step, steps, recipe)


def _schedule(step: int, steps: int, recipe: OnEncoder) -> float:
    """The share of the peak rate: a linear warm-up, then constant or falling towards zero."""
    rising = int(recipe.warmup * steps)
    if step < rising:
        return (step + 1) / rising
    return 1.0 if recipe.schedule == "constant" else (steps - step) / (steps - rising)


def targets_of(job: Job, soft: bool, grade_targets: Sequence[float]) -> Tensor:
    """[training rows, labels]. A label that a row lacks is 0 here, and must have no weight."""
    targets = job.train[job.labels].astype(np.float32)
    if soft and PCL in job.labels:
        by_grade = job.train["grade"].map(dict(enumerate(grade_targets))).to_numpy(np.float32)
        targets[PCL] = np.where(np.isnan(by_grade), targets[PCL], by_grade)
    return torch.tensor(targets.fillna(0).to_numpy(np.float32))


def weights_of(job: Job, recipe: OnEncoder) -> Tensor:
    """[training rows, labels]"""
    emphasis = np.where(np.array(job.labels) == PCL, recipe.pcl_weight, 1)
    return torch.tensor(job.weights * emphasis / emphasis.mean()).float()


def is_plain(job: Job, recipe: OnEncoder) -> NDArray[np.bool_]:
    """For each training row, whether all its targets are 0."""
    targets = targets_of(job, recipe.soft_targets, recipe.grade_targets)
    return np.asarray(~targets.numpy().any(axis=1))


def batches_of(count: int, recipe: OnEncoder, seed: int) -> Batches:
    random = np.random.default_rng(seed)
    cuts = range(recipe.batch_size, count, recipe.batch_size)
    return [
        batch for _ in range(recipe.epochs) for batch in np.split(random.permutation(count), cuts)
    ]


def drawn(job: Job, chances: NDArray[np.float64], epochs: int) -> Job:
    """Every epoch's rows in one job. Dividing weights by chances leaves the loss unbiased."""
    random = np.random.default_rng(job.seed)
    # One random start per row spreads its turns evenly, so few rows are never seen.
    turns = np.floor(random.random(len(chances)) + epochs * chances).astype(np.intp)
    rows = np.repeat(np.arange(len(chances)), turns)
    weights = job.weights * (chances.mean() / chances)[:, None]
    return replace(job, train=job.train.iloc[rows], weights=weights[rows])

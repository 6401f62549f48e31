"""The training loop of transformers and phrase heads, which can resume at any step."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from pcl_detect.core.errors import PclError, note
from pcl_detect.core.files import whole
from pcl_detect.core.labels import PCL, target_column
from pcl_detect.core.params import OnEncoder, Transformer
from pcl_detect.core.progress import progress_bar
from pcl_detect.core.store import CHECKPOINT_FILE
from pcl_detect.features.tokens import Indices
from pcl_detect.models.calibration import Scores
from pcl_detect.training.run import History


@dataclass(frozen=True)
class TrainingSet:
    """The rows that the steps learn from. One that is drawn several times stands several times."""

    rows: pd.DataFrame
    # Both are [rows, labels].
    targets: Tensor
    weights: Tensor
    # For each step, its places among `rows`.
    batches: list[NDArray[np.int64]]

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        weights: NDArray[np.float64],
        labels: list[str],
        recipe: OnEncoder,
        seed: int,
        chances: NDArray[np.float64] | None = None,
    ) -> Self:
        """With `chances`, each row is in an epoch with that chance. Without, it is in them all."""
        passes = recipe.epochs
        if chances is not None:
            drawn, passes = sample_epoch_rows(chances, recipe.epochs, seed), 1
            # Dividing the weights by the chances leaves the loss unbiased.
            rows, weights = rows.iloc[drawn], (weights * (chances.mean() / chances)[:, None])[drawn]
        targets = targets_of(rows, labels, recipe)
        if isinstance(recipe, Transformer):
            targets = _towards_teacher(targets, rows, labels, recipe.teacher_share)
        emphasis = np.where(np.array(labels) == PCL, recipe.pcl_weight, 1)
        random = np.random.default_rng(seed)
        cuts = range(recipe.batch_size, len(rows), recipe.batch_size)
        batches = [b for _ in range(passes) for b in np.split(random.permutation(len(rows)), cuts)]
        return cls(
            rows, targets, torch.tensor(weights * emphasis / emphasis.mean()).float(), batches
        )


def sample_epoch_rows(chances: NDArray[np.float64], epochs: int, seed: int) -> NDArray[np.intp]:
    """Return the rows of all the epochs together, each as often as it is drawn."""
    # One random start per row spreads its turns evenly, so few rows are never seen.
    starts = np.random.default_rng(seed).random(len(chances))
    return np.repeat(np.arange(len(chances)), np.floor(starts + epochs * chances).astype(np.intp))


def targets_of(rows: pd.DataFrame, labels: list[str], recipe: OnEncoder) -> Tensor:
    """Return [rows, labels]. A label that a row lacks is 0 here, and must have no weight."""
    targets = rows[labels].astype(np.float32)
    if recipe.soft_targets and PCL in labels:
        by_grade = rows["grade"].map(dict(enumerate(recipe.grade_targets))).to_numpy(np.float32)
        targets[PCL] = np.where(np.isnan(by_grade), targets[PCL], by_grade)
    return torch.tensor(targets.fillna(0).to_numpy(np.float32))


def is_plain(rows: pd.DataFrame, labels: list[str], recipe: OnEncoder) -> NDArray[np.bool_]:
    """Return, for each row, whether all its targets are 0."""
    return np.asarray(~targets_of(rows, labels, recipe).numpy().any(axis=1))


def _towards_teacher(
    targets: Tensor, rows: pd.DataFrame, labels: list[str], share: float
) -> Tensor:
    theirs = torch.tensor(rows.reindex(columns=list(map(target_column, labels))).to_numpy("f"))
    return torch.where(theirs.isnan(), targets, targets.lerp(theirs, share))


class Objective(Protocol):
    """A model's loss. Each of the optimizer's groups has its full rate under `peak_lr`."""

    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    @property
    def examples(self) -> TrainingSet: ...

    def backward(self, batch: NDArray[np.int64]) -> float:
        """Leave the batch's gradients on the weights, and return its loss, or NaN if they fail."""
        ...


@dataclass(frozen=True)
class Validation:
    """The rows that are scored after each epoch."""

    rows: pd.DataFrame
    labels: list[str]
    # From rows' places to their logits, by the weights as they stand.
    logits_of: Callable[[Indices], Scores]

    def score(self) -> Scores:
        return self.logits_of(self.rows.index.to_numpy())

    def measure(self, logits: Scores) -> dict[str, float]:
        """Return the loss and average precision of PCL, or else their means over the categories.

        The loss is unweighted and on hard labels, so that other weightings can be compared.
        """
        from sklearn.metrics import average_precision_score

        losses, precisions = [], []
        for column, label in enumerate([PCL] if PCL in self.labels else self.labels):
            known = self.rows[label].notna().to_numpy()
            gold, scores = self.rows[label][known].to_numpy(bool), logits[known, column]
            losses.append(np.logaddexp(0, np.where(gold, -scores, scores)).mean())
            precisions.append(average_precision_score(gold, scores) if gold.any() else 0)
        return {"validation_loss": fmean(losses), "validation_average_precision": fmean(precisions)}


@dataclass(frozen=True)
class Trainer:
    objective: Objective
    recipe: OnEncoder
    seed: int

    def step(self, step: int) -> float:
        """Learn from this step's batch, and return its loss."""
        optimizer, batches = self.objective.optimizer, self.objective.examples.batches
        # Dropout depends on the seed and the step alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(int(np.random.SeedSequence([self.seed, step]).generate_state(1)[0]))
        for group in optimizer.param_groups:
            group["lr"] = group["peak_lr"] * self._schedule(step, len(batches))
        if not math.isfinite(loss := self.objective.backward(batches[step])):
            raise PclError(
                f"The loss or its gradient turned NaN at step {step + 1} of {len(batches)}. Lower "
                "the model's learning_rate, and its head_learning_rate if it has one."
            )
        optimizer.step()
        optimizer.zero_grad()
        return loss

    def train(self, validation: Validation, checkpoint: "Checkpoint") -> tuple[History, Scores]:
        """Return the history, and the validation logits of the weights that are kept."""
        optimizer, steps = self.objective.optimizer, len(self.objective.examples.batches)
        # Where rows are sampled, the epochs are shuffled together, and each is an equal share.
        epochs = min(self.recipe.epochs, steps)
        ends = [steps * epoch // epochs for epoch in range(epochs + 1)]
        history, best = checkpoint.restore(optimizer)
        done, logits = len(history.losses), None
        with progress_bar(
            None,
            "Training",
            steps,
            initial=done,
            unit="step",
            smoothing=0.02,
            mininterval=2,
            delay=3,
        ) as bar:
            while not self._is_finished(history):
                history.losses.append(self.step(len(history.losses)))
                bar.update()
                if len(history.losses) == ends[(epoch := len(history.epochs) + 1)]:
                    scores = {"train_loss": fmean(history.losses[ends[epoch - 1] :])}
                    scores |= validation.measure(logits := validation.score())
                    history.epochs.append({"epoch": epoch, **scores})
                    bar.clear()
                    shown = (f"{name.replace('_', ' ')} {x:.4f}" for name, x in scores.items())
                    note(f"Epoch {epoch} of {epochs}: {', '.join(shown)}")
                    if self.recipe.early_stopping_patience and _best_epoch(history) == epoch:
                        history.best_epoch = epoch
                        best = [weight.to("cpu", copy=True) for weight in _weights(optimizer)]
                # The last step is always saved, as scoring the held-out rows takes long too.
                if checkpoint.is_due() or self._is_finished(history):
                    checkpoint.save(optimizer, history, best)
        if best:
            note(f"Keeping the weights of epoch {history.best_epoch}, the best on validation.")
            _set_weights(optimizer, best)
        # A run that resumed after its last step has scored no epoch.
        return history, validation.score() if best or logits is None else logits

    def _is_finished(self, history: History) -> bool:
        patience = self.recipe.early_stopping_patience
        if patience and len(history.epochs) - (history.best_epoch or 0) >= patience:
            return True
        return len(history.losses) == len(self.objective.examples.batches)

    def _schedule(self, step: int, steps: int) -> float:
        """Return the share of the peak rate: a linear warm-up, then constant or falling to zero."""
        rising = int(self.recipe.warmup * steps)
        if step < rising:
            return (step + 1) / rising
        return 1.0 if self.recipe.schedule == "constant" else (steps - step) / (steps - rising)


def _best_epoch(history: History) -> int:
    return 1 + int(np.argmax([each["validation_average_precision"] for each in history.epochs]))


class Checkpoint:
    """A run's unfinished state. `folder` must be particular to its params, data and code."""

    def __init__(self, folder: Path, every_seconds: float) -> None:
        self._path = folder / CHECKPOINT_FILE
        self._every_seconds = every_seconds
        self._last = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._last >= self._every_seconds

    def restore(self, optimizer: torch.optim.Optimizer) -> tuple[History, list[Tensor]]:
        """Put back the weights and the optimizer. Return the history and the best weights."""
        if not self._path.exists():
            return History(), []
        saved = torch.load(self._path, map_location="cpu", weights_only=True)
        _set_weights(optimizer, saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        history = History(**saved["history"])
        print(f"Resuming after step {len(history.losses)}.")
        return history, saved["best"]

    def save(self, optimizer: torch.optim.Optimizer, history: History, best: list[Tensor]) -> None:
        state: dict[str, Any] = {
            "weights": _weights(optimizer),
            "optimizer": optimizer.state_dict(),
            "history": vars(history),
            "best": best,
        }
        with whole(self._path) as draft, draft.open("wb") as file:
            try:
                torch.save(state, file)
            except RuntimeError as error:
                # Torch hides a full disk or a Ctrl-C behind its own failure to close the archive.
                raise error.__context__ or error from None
        self._last = time.monotonic()


def _weights(optimizer: torch.optim.Optimizer) -> list[Tensor]:
    return [weight.detach() for group in optimizer.param_groups for weight in group["params"]]


def _set_weights(optimizer: torch.optim.Optimizer, values: list[Tensor]) -> None:
    for weight, value in zip(_weights(optimizer), values, strict=True):
        weight.copy_(value)

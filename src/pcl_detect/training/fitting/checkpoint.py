"""Saving a training run as it goes, and picking it up again."""

import time
from pathlib import Path

import torch

from pcl_detect.core.files import whole
from pcl_detect.core.store import CHECKPOINT_FILE


class Checkpoint:
    """`folder` must be particular to the run's params, data and code."""

    def __init__(self, folder: Path, every_seconds: float) -> None:
        self._path = folder / CHECKPOINT_FILE
        self._every_seconds = every_seconds
        self._last = time.monotonic()

    def restore(self, optimizer: torch.optim.Optimizer) -> list[float]:
        """Put back the weights and the optimizer's state; return the finished steps' losses."""
        if not self._path.exists():
            return []
        saved = torch.load(self._path, map_location="cpu", weights_only=True)
        for weight, value in zip(_weights(optimizer), saved["weights"], strict=True):
            weight.copy_(value)
        optimizer.load_state_dict(saved["optimizer"])
        print(f"Resuming after step {len(saved['losses'])}.")
        return list(saved["losses"])

    def save_if_due(self, optimizer: torch.optim.Optimizer, losses: list[float]) -> None:
        if time.monotonic() - self._last >= self._every_seconds:
            self.save(optimizer, losses)

    def save(self, optimizer: torch.optim.Optimizer, losses: list[float]) -> None:
        state = {
            "weights": _weights(optimizer),
            "optimizer": optimizer.state_dict(),
            "losses": losses,
        }
        with whole(self._path) as draft, draft.open("wb") as file:
            try:
                torch.save(state, file)
            except RuntimeError as error:
                # Torch hides a full disk or a Ctrl-C behind its own failure to close the archive.
                raise error.__context__ or error from None
        self._last = time.monotonic()


def _weights(optimizer: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [weight.detach() for group in optimizer.param_groups for weight in group["params"]]

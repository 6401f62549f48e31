"""Finished features and runs, each kept under a key for all that produced it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from pcl_detect.checkpoints import resumable
from pcl_detect.files import whole_folder
from pcl_detect.params import Encoder

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Store:
    """Whatever is missing is made again, so any part of `root` can be deleted."""

    root: Path
    # For unfinished work.
    checkpoints: Path
    device_choice: str = "auto"
    checkpoint_seconds: float = 300

    @cached_property
    def device(self) -> "torch.device":
        # Torch takes seconds to import, which classical models need not pay.
        from pcl_detect.devices import pick_device

        return pick_device(self.device_choice)

    def arithmetic(self, encoder: Encoder | None) -> str:
        """The device, and the precision in which this encoder trains on it."""
        if not encoder:
            return "cpu float64"
        from pcl_detect.models.training import trains_in_bfloat16

        rounded = trains_in_bfloat16(encoder, self.device)
        return f"{self.device.type} {'bfloat16' if rounded else 'float32'}"

    def once(self, kind: str, key: str, build: Callable[[Path], None]) -> Path:
        """The folder of this key. If it is missing, `build` is called with its path to make it."""
        target = self.root / kind / key
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            # Of two queued experiments that need one trunk, the second waits for the first.
            with FileLock(target.with_suffix(".lock")):
                if not target.exists():
                    build(target)
        return target

    def filled(self, kind: str, key: str, fill: Callable[[Path], None]) -> Path:
        """Like `once`, where `fill` writes into an empty folder."""

        def build(target: Path) -> None:
            with whole_folder(target) as folder:
                fill(folder)

        return self.once(kind, key, build)

    def resumed(self, kind: str, key: str, fill: Callable[[Path, Path], None]) -> Path:
        """Like `filled`, where `fill` also gets a folder of checkpoints that survives a failure."""

        def build(target: Path) -> None:
            with resumable(self.checkpoints, "train", key) as saved, whole_folder(target) as folder:
                fill(folder, saved)

        return self.once(kind, key, build)

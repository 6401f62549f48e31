"""Finished features and runs, each kept under a key for all that produced it."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from pcl_detect.core.checkpoints import resumable
from pcl_detect.core.errors import warn
from pcl_detect.core.files import whole
from pcl_detect.core.params import Encoder
from pcl_detect.core.seal import damage_in, seal

if TYPE_CHECKING:
    import torch

# What a folder was made of, for its record.
Facts = dict[str, Any] | None


@dataclass(frozen=True)
class Store:
    """Whatever is missing or damaged is made again, so any part of `root` can be deleted."""

    root: Path
    # For unfinished work.
    checkpoints: Path
    device_choice: str = "auto"
    checkpoint_seconds: float = 300
    # By encoder: layers that other entries read, which a pass that goes through them keeps too.
    depths_in_use: Mapping[Encoder, Collection[int]] = field(default_factory=dict, compare=False)
    # Each `kind/key` that was asked for, so that a run can say what it was made from.
    asked_for: list[str] = field(default_factory=list, init=False, compare=False, repr=False)
    # A trunk takes a second to check, so it is read again only if its files were touched.
    _checked: dict[Path, object] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @cached_property
    def device(self) -> "torch.device":
        # Torch takes seconds to import, which classical models need not pay.
        from pcl_detect.features.devices import pick_device

        return pick_device(self.device_choice)

    def arithmetic(self, encoder: Encoder | None) -> str:
        """The device, and the precision in which this encoder trains on it."""
        if not encoder:
            return "cpu float64"
        from pcl_detect.features.devices import trains_in_bfloat16

        rounded = trains_in_bfloat16(encoder, self.device)
        return f"{self.device.type} {'bfloat16' if rounded else 'float32'}"

    @contextmanager
    def locked(self, kind: str, key: str) -> Iterator[None]:
        """Of two queued experiments that need one trunk, the second waits for the first."""
        (self.root / kind).mkdir(parents=True, exist_ok=True)
        with FileLock(self.lock_file(kind, key)):
            yield

    def lock_file(self, kind: str, key: str) -> Path:
        return self.root / kind / f"{key}.lock"

    def holds(self, kind: str, key: str) -> bool:
        """Call it with the key locked: a damaged folder is removed, with a line that says so."""
        self.asked_for.append(f"{kind}/{key}")
        target = self.root / kind / key
        if not target.exists():
            return False
        if self._checked.get(target) != (touched := _last_touched(target)):
            if damage := damage_in(target):
                warn(f"{target} is damaged ({damage}), so it is made again.")
                shutil.rmtree(target)
                return False
            self._checked[target] = touched
        return True

    def put(self, kind: str, key: str, build: Callable[[Path], None], facts: Facts = None) -> None:
        """Call it with the key locked. `build` makes a folder at the path that it is given."""
        with whole(target := self.root / kind / key) as draft:
            build(draft)
            seal(draft, facts or {})
        self._checked[target] = _last_touched(target)

    def once(self, kind: str, key: str, build: Callable[[Path], None], facts: Facts = None) -> Path:
        """The folder of this key. If it is missing, `build` is called with a path to make it."""
        with self.locked(kind, key):
            if not self.holds(kind, key):
                self.put(kind, key, build, facts)
        return self.root / kind / key

    def filled(
        self, kind: str, key: str, fill: Callable[[Path], None], facts: Facts = None
    ) -> Path:
        """Like `once`, where `fill` writes into an empty folder."""
        return self.once(kind, key, _filling(fill), facts)

    def resumed(
        self, kind: str, key: str, fill: Callable[[Path, Path], None], facts: Facts = None
    ) -> Path:
        """Like `filled`, where `fill` also gets a folder of checkpoints that survives a failure."""
        with self.locked(kind, key):
            if not self.holds(kind, key):
                with resumable(self.checkpoints, "train", key) as saved:
                    self.put(kind, key, _filling(lambda folder: fill(folder, saved)), facts)
        return self.root / kind / key


def _filling(fill: Callable[[Path], None]) -> Callable[[Path], None]:
    def build(draft: Path) -> None:
        draft.mkdir()
        fill(draft)

    return build


def _last_touched(folder: Path) -> object:
    found = ((path.name, path.stat()) for path in sorted(folder.rglob("*")))
    return [(name, status.st_size, status.st_mtime_ns) for name, status in found]

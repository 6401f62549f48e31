"""A finished cell's raw scores, kept so that no cell is ever trained twice."""

from collections.abc import Callable
from pathlib import Path

from safetensors.numpy import load_file, save

from pcl_detect.checkpoints import resumable
from pcl_detect.files import whole
from pcl_detect.models.calibration import Scores

# By the name of the part whose rows were scored.
Logits = dict[str, Scores]


def remembered(root: Path, key: str, train: Callable[[Path], Logits]) -> Logits:
    """`train` gets a folder for its checkpoints, which goes once its result is safe."""
    path = root / f"{key}.safetensors"
    if not path.exists():
        with resumable(root, "train", key) as checkpoints:
            logits = train(checkpoints)
            with whole(path) as draft:
                draft.write_bytes(save(logits))
    return load_file(path)

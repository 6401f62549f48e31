"""The detector that training starts from, and the recipe that continues it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Encoder, Phrases
from pcl_detect.detector.folder import Manifest, load_manifest
from pcl_detect.detector.names import locate, name_of
from pcl_detect.models.trunk import GRAPH_FILE, trunk_settings

# Gentle, so that a few hundred labels move the heads without undoing what they know.
EPOCHS = 6
BATCH_SIZE = 32
LEARNING_RATE = 5e-4
WEIGHT_DECAY = 0.05

_EXPORTED = "it is an export, whose encoder only scores. Use the detector that it was made from"
_REFUSALS = {
    "classical": "it counts words, and has no phrase head",
    "transformer": "it has trained layers in place of a phrase head",
    "committee": "it is a committee. Use one of its entries, trained alone",
    "onnx": _EXPORTED,
}


@dataclass(frozen=True)
class Origin:
    name: str
    folder: Path
    manifest: Manifest
    recipe: Phrases

    @classmethod
    def load(cls, model: Path) -> Self:
        manifest = load_manifest(folder := locate(model))
        if reason := _refusal(folder, manifest):
            raise PclError(
                f"{model} cannot be trained on: {reason}. `starter`, `phrases` and what "
                "`pcl train` wrote can be."
            )
        trunk = trunk_settings(folder)
        encoder = Encoder(**trunk.model_dump(exclude={"depths"}), frozen_layers=max(trunk.depths))
        recipe = Phrases(
            kind="phrases",
            encoder=encoder,
            lower_layers=trunk.depths[:-1],
            epochs=EPOCHS,
            batch_size=BATCH_SIZE,
            learning_rate=LEARNING_RATE,
            weight_decay=WEIGHT_DECAY,
        )
        return cls(name_of(model), folder, manifest, recipe)


def _refusal(folder: Path, manifest: Manifest) -> str | None:
    if (folder / GRAPH_FILE).exists():
        return _EXPORTED
    if manifest.kind == "phrases" and PCL not in manifest.labels:
        return "it predicts only categories"
    return _REFUSALS.get(manifest.kind)

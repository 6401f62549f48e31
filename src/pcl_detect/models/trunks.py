"""The frozen encoder under a phrase head, as a detector folder describes it."""

from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from pcl_detect.core.files import read_json
from pcl_detect.models.one_pass import Frozen

TRUNK_FILE = "trunk.json"
GRAPH_FILE = "trunk.onnx"
# A copy of an encoder that was a folder, and so has no name to be fetched by.
ENCODER_FOLDER = "encoder"


class TrunkSettings(BaseModel, frozen=True):
    name: str
    revision: str | None
    keyword: bool
    max_tokens: int
    # The layers whose states are read.
    depths: list[int]


class Trunk(Frozen, Protocol):
    @property
    def settings(self) -> TrunkSettings: ...

    def save(self, folder: Path) -> None: ...


def trunk_settings(folder: Path) -> TrunkSettings:
    settings = TrunkSettings(**read_json(folder / TRUNK_FILE))
    if (copy := folder / ENCODER_FOLDER).is_dir():
        return settings.model_copy(update={"name": str(copy)})
    return settings


def load_trunk(folder: Path, device: str) -> Trunk:
    # Imported here, so that an export needs no torch.
    if (folder / GRAPH_FILE).is_file():
        from pcl_detect.models.exported_trunk import ExportedTrunk

        return ExportedTrunk.load(folder, trunk_settings(folder))
    from pcl_detect.models.torch_trunk import TorchTrunk

    return TorchTrunk(trunk_settings(folder), device).loaded()

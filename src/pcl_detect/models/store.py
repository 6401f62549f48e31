"""The detector folder: a manifest, beside the files of one classical or transformer scorer."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pcl_detect.errors import PclError, first_line
from pcl_detect.files import read_json, whole_folder, write_json
from pcl_detect.models.calibration import Calibration
from pcl_detect.text import Span

FORMAT_VERSION = 1
MANIFEST_FILE = "detector.json"


class Scorer(Protocol):
    """Texts and contexts arrive normalised, and there is at least one."""

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> NDArray[np.float64]: ...

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]: ...

    def save(self, folder: Path) -> None: ...


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["classical", "transformer"]
    # The params' corpus.source.
    trained_on: str
    keywords: list[str]
    # In the order of the scorer's outputs.
    labels: dict[str, Calibration]
    # CRC-32 of every other file: damaged weights would otherwise load, and score wrongly.
    files: dict[str, int] = {}


def save_detector(target: Path, manifest: Manifest, scorer: Scorer) -> None:
    with whole_folder(target) as folder:
        scorer.save(folder)
        files = {path.name: _checksum(path) for path in sorted(folder.iterdir()) if path.is_file()}
        write_json(folder / MANIFEST_FILE, manifest.model_dump() | {"files": files})


def load_manifest(folder: Path) -> Manifest:
    """Read the manifest and check the folder against it."""
    if not (folder / MANIFEST_FILE).is_file():
        raise PclError(f"{folder} is not a detector folder: it has no {MANIFEST_FILE}.")
    try:
        content = read_json(folder / MANIFEST_FILE)
        if (version := content["format_version"]) > FORMAT_VERSION:
            raise PclError(
                f"{folder} has detector format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade pcl-detect."
            )
        manifest = Manifest(**content)
    except (ValueError, KeyError, TypeError) as error:
        raise PclError(f"{folder} is damaged: {MANIFEST_FILE} ({first_line(error)}).") from error
    for name, checksum in manifest.files.items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise PclError(f"{folder} is damaged: {name} is missing or has changed.")
    return manifest


def load_scorer(folder: Path, manifest: Manifest, device: str) -> Scorer:
    # Imported here, so that a classical detector does not wait for torch.
    if manifest.kind == "transformer":
        from pcl_detect.models.transformer import TransformerScorer

        return TransformerScorer.load(folder, device)
    from pcl_detect.models.classical import ClassicalScorer

    return ClassicalScorer.load(folder, list(manifest.labels))


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum

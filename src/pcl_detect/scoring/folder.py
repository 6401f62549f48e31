"""The detector folder: a manifest, beside the files of its scorer."""

import shutil
import zlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from pcl_detect.errors import PclError, first_line
from pcl_detect.files import read_json, whole_folder, write_json
from pcl_detect.models.calibration import Calibration
from pcl_detect.models.job import Scorer
from pcl_detect.scoring.committee import COMMITTEE_FILE, MEMBERS_FOLDER, CommitteeScorer, Mix

# 2 adds committees, exports, mean pooling and the highlighter's categories. 1 is read as it is.
FORMAT_VERSION = 2
MANIFEST_FILE = "detector.json"


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["classical", "transformer", "committee", "onnx"]
    # The training corpora, joined by `+`.
    trained_on: str
    keywords: list[str]
    # In the order of the scorer's outputs.
    labels: dict[str, Calibration]
    # CRC-32 of every other file: damaged weights would otherwise load, and score wrongly.
    files: dict[str, int] = {}


def save_detector(target: Path, manifest: Manifest, scorer: Scorer) -> None:
    with whole_folder(target) as folder:
        scorer.save(folder)
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): _checksum(path) for path in paths}
        written = {"format_version": FORMAT_VERSION, "files": files}
        write_json(folder / MANIFEST_FILE, manifest.model_dump() | written)
        # safetensors writes files that only their owner can read.
        for path in paths:
            shutil.copymode(folder / MANIFEST_FILE, path)


def load_manifest(folder: Path) -> Manifest:
    """Read the manifest and check the folder against it."""
    if not (folder / MANIFEST_FILE).is_file():
        problem = f"it has no {MANIFEST_FILE}" if folder.exists() else "it does not exist"
        raise PclError(
            f"{folder} is not a detector folder: {problem}. `dvc repro` trains detectors into "
            "data/models/, `dvc pull` fetches your team's, and `make demo` makes one to try in "
            "demo/data/models/."
        )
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
    return _load(folder, manifest.kind, list(manifest.labels), device)


def _load(folder: Path, kind: str, labels: list[str], device: str) -> Scorer:
    if kind == "committee":
        mix = Mix(**read_json(folder / COMMITTEE_FILE))
        members = [
            _load(folder / MEMBERS_FOLDER / seat.name, seat.kind, list(seat.shares), device)
            for seat in mix.seats
        ]
        return CommitteeScorer(mix, members)
    # Imported here, so that a classical detector does not wait for torch.
    if kind == "transformer":
        from pcl_detect.models.transformer import TransformerScorer

        return TransformerScorer.load(folder, device)
    if kind == "onnx":
        from pcl_detect.scoring.exported import ExportedScorer

        return ExportedScorer.load(folder)
    from pcl_detect.models.classical import ClassicalScorer

    return ClassicalScorer.load(folder, labels)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum

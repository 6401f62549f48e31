"""Finding and checking the user's own copy of Don't Patronize Me!"""

import hashlib
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pcl_detect.corpora.dpm import without_disclaimer
from pcl_detect.errors import PclError
from pcl_detect.params import PinnedFile

_FOLDERS = ("dpm/**/", "", "dontpatronizeme*/")


@dataclass(frozen=True)
class OwnFile:
    # The loose file, or the zip that holds it.
    path: Path
    content: bytes


def own_folder() -> Path | None:
    if not (setting := os.environ.get("PCL_CORPORA")):
        return None
    root = Path(setting).expanduser().resolve()
    if not root.is_dir():
        raise PclError(f"PCL_CORPORA must name a folder, and {root} is not one.")
    return root


def find_own_file(name: str, pin: PinnedFile) -> OwnFile | None:
    """Look under `PCL_CORPORA`. A copy with other rows than the pinned ones is refused."""
    if not (root := own_folder()):
        return None
    found = _loose(root, name) or _zipped(root, name)
    if found and (digest := rows_sha256(found.content)) != pin.rows_sha256:
        raise PclError(
            f"Your copy of {name} ({found.path}) differs from the pinned one. Restore it or, to "
            f"use it as it is, set this file's rows_sha256 in params.yaml to {digest}."
        )
    return found


def rows_sha256(content: bytes) -> str:
    return hashlib.sha256(without_disclaimer(content).encode()).hexdigest()


def _matches(root: Path, pattern: str) -> list[Path]:
    return [path for folder in _FOLDERS for path in sorted(root.glob(folder + pattern))]


def _loose(root: Path, name: str) -> OwnFile | None:
    return next((OwnFile(path, path.read_bytes()) for path in _matches(root, name)), None)


def _zipped(root: Path, name: str) -> OwnFile | None:
    for path in _matches(root, "*.zip"):
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.namelist():
                    if PurePosixPath(member).name == name:
                        return OwnFile(path, archive.read(member))
        except zipfile.BadZipFile as error:
            raise PclError(f"{path} is damaged ({error}). Replace or remove it.") from error
    return None

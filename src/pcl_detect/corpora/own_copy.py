"""Finding and checking the user's own copy of a corpus."""

import hashlib
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import PinnedFile
from pcl_detect.corpora.dpm import without_disclaimer

# Where else the news corpus lies when its zip was simply unpacked.
_NEWS_FOLDERS = ("", "dontpatronizeme*/")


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


def find_own_file(name: str, pin: PinnedFile | None, corpus: str) -> OwnFile | None:
    """Look under `PCL_CORPORA`. A copy with other rows than the pinned ones is refused."""
    if not (root := own_folder()):
        return None
    pinned = pin and pin.rows_sha256
    paths = _matches(root, corpus, name)
    if len(paths) > 1 and not pinned:
        raise PclError(f"There are two copies of {name}: {paths[0]} and {paths[1]}. Keep one.")
    found = OwnFile(paths[0], paths[0].read_bytes()) if paths else _zipped(root, corpus, name)
    if found and pinned and (digest := rows_sha256(found.content)) != pinned:
        raise PclError(
            f"Your copy of {name} ({found.path}) differs from the pinned one. Restore it or, to "
            f"use it as it is, set this file's rows_sha256 to {digest} in "
            "src/pcl_detect/corpora/downloads.yaml, or in params.yaml if that has `download`."
        )
    return found


def rows_sha256(content: bytes) -> str:
    return hashlib.sha256(without_disclaimer(content).encode()).hexdigest()


def _matches(root: Path, corpus: str, pattern: str) -> list[Path]:
    folders = (f"{corpus}/**/", *(_NEWS_FOLDERS if corpus == "dpm" else ()))
    return [path for folder in folders for path in sorted(root.glob(folder + pattern))]


def _zipped(root: Path, corpus: str, name: str) -> OwnFile | None:
    for path in _matches(root, corpus, "*.zip"):
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.namelist():
                    if PurePosixPath(member).name == name:
                        return OwnFile(path, archive.read(member))
        except zipfile.BadZipFile as error:
            raise PclError(f"{path} is damaged ({error}). Replace or remove it.") from error
    return None

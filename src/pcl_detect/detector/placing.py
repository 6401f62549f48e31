"""Putting a finished detector into the folder that a user named, at no cost to their files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import sync
from pcl_detect.detector.files import MANIFEST_FILE

_SCRATCH = ".partial-"
# File managers and file systems put these into folders that their users call empty.
_NOBODYS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


@contextmanager
def new_detector_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder to build a detector in. On success its files move into `target`.

    `target` must be new or empty. It is never replaced, so it may be `.`, a link or a mount point,
    and whatever is saved there meanwhile stays.
    """
    home = target.resolve()
    is_new = not home.exists()
    if not (is_new or _is_empty(home)):
        raise PclError(f"{target} is not empty. Name a new or empty folder.")
    home.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=home, prefix=_SCRATCH) as scratch:
            (draft := Path(scratch, home.name or "detector")).mkdir()
            yield draft
            _move_in(draft, target)
    except BaseException:
        if is_new:
            with suppress(OSError):
                home.rmdir()
        raise


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and all(
        entry.name in _NOBODYS or entry.name.startswith(_SCRATCH) for entry in folder.iterdir()
    )


def _move_in(draft: Path, target: Path) -> None:
    sync(draft)
    # A folder counts as a detector once it has the manifest, so that goes last.
    names = sorted((entry.name for entry in draft.iterdir()), key=MANIFEST_FILE.__eq__)
    taken = [name for name in names if os.path.lexists(target / name)]
    home = Path(tempfile.mkdtemp(dir=target, prefix="detector-")) if taken else target
    for name in names:
        (draft / name).rename(home / name)
    if taken:
        shutil.copymode(target, home)
        raise PclError(
            f"{target / taken[0]} was saved while the detector was made, and has been left alone. "
            f"The finished detector is in {target / home.name}."
        )

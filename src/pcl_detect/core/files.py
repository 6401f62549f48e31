"""Writing files so that they appear whole or not at all."""

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from pcl_detect.core.errors import PclError

# How the name of a folder for unfinished work starts.
SCRATCH = ".partial-"


class ChangedMeanwhileError(PclError):
    """Another program saved the file while `whole` was making its replacement."""


@contextmanager
def whole(target: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder; it becomes `target` only on success.

    If nothing is built there, `target` stays as it is. So does a file that is saved during the
    block, with `ChangedMeanwhileError`: to edit a file, read it inside the block.
    """
    before = _version(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=SCRATCH) as scratch:
        yield (draft := Path(scratch, target.name))
        if not draft.exists():
            return
        sync(draft)
        if target.exists() and target.is_dir() == draft.is_dir():
            copy_access(target, draft)
        if _version(target) not in (before, None):
            raise ChangedMeanwhileError(
                f"{target} was saved by another program meanwhile, so it is not replaced."
            )
        if draft.is_dir() and target.is_dir():
            shutil.rmtree(target)
        draft.replace(target)


def _version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def copy_access(source: Path, target: Path) -> None:
    """A private file stays private, and a team's file stays the team's.

    Only root may give a file to another owner, and a network share may refuse all three changes.
    """
    status = source.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
        with suppress(OSError):
            os.chown(target, status.st_uid, -1)
    with suppress(OSError):
        target.chmod(stat.S_IMODE(status.st_mode))


def sync(draft: Path) -> None:
    """Without this, a power cut can leave the final name on empty files."""
    for path in [draft, *draft.rglob("*")]:
        if path.is_file():
            with path.open("rb") as written:
                os.fsync(written.fileno())


def cache_folder() -> Path:
    """The user's own, which may not exist yet or be writable."""
    return Path(os.environ.get("PCL_CACHE") or user_cache_path("pcl-detect", appauthor=False))


def write_json(path: Path, content: object) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    with whole(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))

"""Folders for unfinished work, named after everything that the work depends on."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def fingerprint(settings: object, paths: Iterable[Path]) -> str:
    """A hash of JSON-like settings and of the content of files and folders.

    Hidden files in a folder do not count: file managers leave them wherever they have been.
    """
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            inner = file.relative_to(path).parts
            if file.is_file() and not any(p[0] == "." or p == "__pycache__" for p in inner):
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


@contextmanager
def resumable(root: Path, job: str, key: str) -> Iterator[Path]:
    """Yield the folder of this job and key. It survives a failure and is removed on success."""
    folder = root / f"{job}-{key}"
    folder.mkdir(parents=True, exist_ok=True)
    for cut_short in folder.glob(".partial-*"):
        shutil.rmtree(cut_short)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)

"""Writing files so that they appear whole or not at all."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def whole(target: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder; it becomes `target` only on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        sync(draft)
        if draft.is_dir() and target.is_dir():
            shutil.copymode(target, draft)
            shutil.rmtree(target)
        replace_keeping_mode(draft, target)


def sync(draft: Path) -> None:
    """Without this, a power cut can leave the final name on empty files."""
    for path in [draft, *draft.rglob("*")]:
        if path.is_file():
            with path.open("rb") as written:
                os.fsync(written.fileno())


def replace_keeping_mode(draft: Path, target: Path) -> None:
    """A file that its owner made private stays private."""
    if target.is_file():
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    with whole(target) as draft:
        draft.mkdir()
        yield draft


def write_json(path: Path, content: object) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    with whole(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))

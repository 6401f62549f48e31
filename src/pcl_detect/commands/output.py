"""Where a command's result goes: whole or not at all, and never over its input."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcl_detect.errors import PclError
from pcl_detect.files import whole
from pcl_detect.tables.read import STANDARD_STREAM


@contextmanager
def output_file(target: Path, source: Path) -> Iterator[Path]:
    if target == STANDARD_STREAM or target.is_char_device() or target.is_fifo():
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch, "output"))
            with draft.open("rb") as result:
                if target == STANDARD_STREAM:
                    shutil.copyfileobj(result, sys.stdout.buffer)
                else:
                    with target.open("wb") as stream:
                        shutil.copyfileobj(result, stream)
        return
    if target.is_dir():
        raise PclError(f"{target} is a folder. Name a file to write.")
    if target.exists() and source.exists() and target.samefile(source):
        raise PclError(f"{target} is the input. Write to another file.")
    with whole(target.resolve()) as draft:
        yield draft


@contextmanager
def output_folder(target: Path) -> Iterator[Path]:
    """The finished files join whatever else the folder holds."""
    if target == STANDARD_STREAM or target.is_file():
        raise PclError("This format writes several files. Name a folder with -o.")
    target.parent.mkdir(parents=True, exist_ok=True)
    home = target if target.is_dir() else target.parent
    with tempfile.TemporaryDirectory(dir=home, prefix=".partial-") as scratch:
        yield (draft := Path(scratch, "output"))
        target.mkdir(exist_ok=True)
        for file in draft.iterdir():
            file.replace(target / file.name)

"""Where a command's result goes: whole or not at all, and never over its input."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from pcl_detect.errors import PclError
from pcl_detect.files import replace_keeping_mode, whole
from pcl_detect.tables.read import STANDARD_STREAM, Source

# Such a name leads to a file that the shell has opened, perhaps to add to it.
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")


def is_stream(target: Path) -> bool:
    return (
        target == STANDARD_STREAM
        or target.is_char_device()
        or target.is_fifo()
        or bool(_DESCRIPTOR.fullmatch(str(target)))
    )


@contextmanager
def output_file(target: Path, *sources: Path) -> Iterator[Path]:
    """`sources` are the files that the command reads; - is standard input."""
    protect_input(target, sources)
    if is_stream(target):
        printed = target in (STANDARD_STREAM, Path("/dev/stdout"))
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch, "output"))
            with (
                draft.open("rb") as result,
                nullcontext(sys.stdout.buffer) if printed else target.open("ab") as stream,
            ):
                shutil.copyfileobj(result, stream)
        return
    if target.is_dir():
        raise PclError(f"{target} is a folder. Name a file to write.")
    with whole(target.resolve()) as draft:
        yield draft


@contextmanager
def output_folder(target: Path) -> Iterator[Path]:
    """The finished files join whatever else the folder holds."""
    if is_stream(target) or target.is_file():
        raise PclError("This format writes several files. Name a folder with -o.")
    target.parent.mkdir(parents=True, exist_ok=True)
    home = target if target.is_dir() else target.parent
    with tempfile.TemporaryDirectory(dir=home, prefix=".partial-") as scratch:
        yield (draft := Path(scratch, "output"))
        target.mkdir(exist_ok=True)
        for file in draft.iterdir():
            replace_keeping_mode(file, target / file.name)


def protect_input(target: Path, sources: Sequence[Path]) -> None:
    """By the files themselves, whatever link or redirection leads to them."""
    name = "Standard output" if target == STANDARD_STREAM else target
    written = _identity(target, sys.stdout)
    for source in sources:
        if written and written == _identity(source, sys.stdin):
            raise PclError(f"{name} is the input. Write to another file.")
        inside = not is_stream(target) and target.resolve().is_relative_to(source.resolve())
        if inside and Source(source, format="parquet").parts:
            raise PclError(f"{name} would become a part of the table {source}. Write elsewhere.")


def _identity(path: Path, standard: TextIO) -> tuple[int, int] | None:
    """None unless it is an ordinary file: a terminal is rightly both input and output."""
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None

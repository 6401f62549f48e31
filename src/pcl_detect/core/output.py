"""The one rule for where a command's result goes.

It is written whole or not at all, under a suffix that fits it, and over nothing but an earlier
output. `scoring.placing` does the same for a detector's folder.
"""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import replace_keeping_mode, whole
from pcl_detect.documents import FORMATS, document_format
from pcl_detect.reports.earlier_output import (
    HOLDS_LABELS,
    TABLE_FORMATS,
    labelled_columns,
    reason_to_keep,
)
from pcl_detect.tables.read import STANDARD_STREAM, Source, format_of
from pcl_detect.tables.write import SEMEVAL_FILES, SUBMISSION

# Such a name leads to a file that the shell has opened, perhaps to add to it.
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")
# Programs open a file with one of these suffixes as that format. Other suffixes promise nothing.
_FORMATS = {
    *TABLE_FORMATS,
    *FORMATS,
    *("doc", "docm", "odt", "pages", "rtf", "ppt", "pptx", "xml", "yaml", "yml"),
    *("xls", "xlsm", "ods", "numbers", "png", "svg", "jpg", "jpeg", "gz", "zip"),
}


def is_stream(target: Path) -> bool:
    return (
        target == STANDARD_STREAM
        or target.is_char_device()
        or target.is_fifo()
        or bool(_DESCRIPTOR.fullmatch(str(target)))
    )


@contextmanager
def output_file(
    target: Path, *sources: Path, kind: str | None = None, copied: Collection[str] = ()
) -> Iterator[Path]:
    """Yield a path at which to write the result. Enter this before the slow work: it checks first.

    `sources` are the files that the command reads; - is standard input. `kind` is the result's
    format, such as csv, html or docx, and by default the one that the suffix names. `copied` are
    the columns that the result takes over from its input.
    """
    protect_input(target, sources)
    if is_stream(target):
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch, "output"))
            _pour(draft, target)
        return
    if target.is_dir():
        raise PclError(f"{target} is a folder. Name a file to write.")
    kind = kind or _named_format(target)
    _check_suffix(target, kind)
    _refuse(target, reason_to_keep(target, kind, copied))
    before = _version(target)
    with whole(target.resolve()) as draft:
        yield draft
        if _version(target) != before:
            _refuse(target, reason_to_keep(target, kind, copied))
        # An input's empty column of labels may have been filled in in the earlier output.
        if copied and _version(target) and (labelled := labelled_columns(target, kind)):
            lost = set(labelled).difference(labelled_columns(draft, kind))
            _refuse(target, HOLDS_LABELS if lost else None)


@contextmanager
def output_submission(target: Path, *sources: Path) -> Iterator[Path]:
    """As `output_file`, for the shared task's files, which go into the folder `target`."""
    if not target.exists() and _named_format(target) in _FORMATS:
        raise PclError(f"This format writes a folder, and {target} is the name of a file.")
    files = [target / name for name in (*SEMEVAL_FILES, SUBMISSION)]

    def check() -> None:
        for file in files:
            protect_input(file, sources)
            _refuse(file, reason_to_keep(file, "semeval"))

    check()
    with output_folder(target) as draft:
        yield draft
        check()
        for file in files:
            # An earlier detector's answers to the other subtask would pass for this one's.
            if not (draft / file.name).exists():
                file.unlink(missing_ok=True)


@contextmanager
def output_folder(target: Path) -> Iterator[Path]:
    """The finished files join whatever else the folder holds. The caller checks their names."""
    if is_stream(target) or target.is_file():
        raise PclError("This format writes several files. Name a folder with -o.")
    target.parent.mkdir(parents=True, exist_ok=True)
    home = target if target.is_dir() else target.parent
    with tempfile.TemporaryDirectory(dir=home, prefix=".partial-") as scratch:
        yield (draft := Path(scratch, "output"))
        target.mkdir(exist_ok=True)
        for file in draft.iterdir():
            replace_keeping_mode(file, target / file.name)


def _pour(draft: Path, target: Path) -> None:
    printed = target in (STANDARD_STREAM, Path("/dev/stdout"))
    with (
        draft.open("rb") as result,
        nullcontext(sys.stdout.buffer) if printed else target.open("ab") as stream,
    ):
        shutil.copyfileobj(result, stream)


def _named_format(target: Path) -> str:
    suffix = target.suffix.lower().removeprefix(".")
    if suffix in _FORMATS:
        return suffix
    return document_format(target) or format_of(target)


def _check_suffix(target: Path, kind: str) -> None:
    named = _named_format(target)
    # Spreadsheets call tab-separated text .txt.
    is_text = named == "txt" and kind in ("csv", "tsv", "jsonl")
    if named != kind and named in _FORMATS and not is_text:
        raise PclError(
            f"{target} would hold {kind}, but its suffix names another format. End its name with "
            f".{kind}."
        )


def _refuse(target: Path, reason: str | None) -> None:
    if reason:
        raise PclError(
            f"{target} {reason}, so it is not replaced. Name another file, or delete it."
        )


def _version(target: Path) -> tuple[int, int] | None:
    """None where there is nothing to lose."""
    if not target.is_file() or not (status := target.stat()).st_size:
        return None
    return status.st_size, status.st_mtime_ns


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

"""Asking git, and the commit that a slow result names, since nothing keeps that result fresh."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple


class Answer(NamedTuple):
    status: int
    output: str
    error: str


def git(*arguments: str | Path, folder: Path = Path()) -> Answer:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    # Paths come back as the file system's own bytes.
    return Answer(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr).strip())


def current_commit(*watched: str) -> str:
    """HEAD, with `-dirty` if the code, or a file among git's `watched` patterns, differs."""
    if not (head := git("rev-parse", "--short=7", "HEAD").output.strip()):
        return "uncommitted"
    is_dirty = git("status", "--short", "--", "src", "stages", *watched).output
    return f"{head}-dirty" if is_dirty else head

"""The commit that a slow result names, since nothing keeps that result fresh."""

import subprocess


def current_commit(*watched: str) -> str:
    """HEAD, with `-dirty` if the code, or a file among git's `watched` patterns, differs."""
    if not (head := _git("rev-parse", "--short=7", "HEAD")):
        return "uncommitted"
    return f"{head}-dirty" if _git("status", "--short", "--", "src", "stages", *watched) else head


def _git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()

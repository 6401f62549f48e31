"""A project's predictions and gold labels, as a commit, an experiment or the workspace has them."""

import re
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
from dvc.exceptions import DvcException
from dvc.fs import localfs
from dvc.repo import Repo
from dvc.scm import SCM, resolve_rev

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.labels import LABELS, score_column

WORKSPACE = "workspace"
GOLD = "metrics/gold.csv"
PREDICTIONS = "metrics/predictions"


@dataclass(frozen=True)
class Revision:
    name: str
    # By model. Like `gold`, each table is indexed by its rows' ids.
    predictions: dict[str, pd.DataFrame]
    gold: pd.DataFrame | None


def read_revision(name: str) -> Revision:
    """Of the project around the current folder."""
    with _files_of(name) as (files, root):

        def read(path: str, *, scored: bool) -> pd.DataFrame:
            with files.open(f"{root}/{path}", "rb") as file:
                return _checked(file, f"{path} in {name}", scored)

        folder = f"{root}/{PREDICTIONS}"
        found = map(PurePosixPath, files.ls(folder, detail=False) if files.isdir(folder) else [])
        models = sorted(path.stem for path in found if path.suffix == ".csv")
        if not models:
            raise PclError(f"{name} has no predictions in {PREDICTIONS}/. `dvc repro` writes them.")
        return Revision(
            name,
            {model: read(f"{PREDICTIONS}/{model}.csv", scored=True) for model in models},
            read(GOLD, scored=False) if files.isfile(f"{root}/{GOLD}") else None,
        )


@contextmanager
def _files_of(name: str) -> Iterator[tuple[Any, str]]:
    """A file system, and the project's folder in it."""
    try:
        root = Path(Repo.find_root())
        if name == WORKSPACE:
            yield localfs.fs, root.as_posix()
            return
        with closing(SCM(str(root))) as git:
            inside = PurePosixPath("/", root.relative_to(git.root_dir).as_posix())
            # Unlike git, DVC also knows experiments by name.
            yield git.get_fs(_resolved(git, name)), str(inside).rstrip("/")
    except DvcException as error:
        raise PclError(f"Cannot read {name}: {first_line(error)}") from error


def _resolved(git: Any, name: str) -> str:
    try:
        return str(resolve_rev(git, name))
    # Git's libraries raise KeyError for a parent that a shallow clone lacks.
    except (DvcException, KeyError) as error:
        raise PclError(f"Cannot read {name}: {first_line(error)}. {_fetch_advice(name)}") from error


def _fetch_advice(name: str) -> str:
    branch = re.split("[~^]", name.removeprefix("origin/"))[0]
    if branch == "HEAD" or branch != name.removeprefix("origin/"):
        return "If this clone is shallow, run `git fetch --unshallow`."
    target = f"refs/remotes/{name}" if name != branch else branch
    fetch = shlex.join(["git", "fetch", "--depth=1", "origin", f"{branch}:{target}"])
    return f"If it is a branch that this clone lacks, as a shallow one does, run `{fetch}`."


def _checked(file: Any, where: str, scored: bool) -> pd.DataFrame:
    advice = "Restore it, or write it again with `dvc repro`."
    try:
        table = pd.read_csv(file, dtype={"id": str}, keep_default_na=False).set_index("id")
        labels = [label for label in LABELS if label in table]
        numbers = table[list(map(score_column, labels)) if scored else ["group"]].astype(float)
    except (ValueError, KeyError) as error:
        raise PclError(f"{where} is damaged ({first_line(error)}). {advice}") from error
    sound = table[labels].isin([0, 1]).all(axis=None) and numbers.notna().all(axis=None)
    if not (labels and len(table) and table.index.is_unique and sound):
        raise PclError(f"{where} needs distinct ids, and labels that are 0 or 1. {advice}")
    return table

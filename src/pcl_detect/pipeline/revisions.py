"""A project's scored rows, as a commit, an experiment or the workspace has them."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, TypeVar

import pandas as pd
from dvc.exceptions import DvcException
from dvc.fs import localfs
from dvc.repo import Repo
from dvc.scm import SCM, resolve_rev

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.labels import LABELS, score_column, untuned_column
from pcl_detect.evaluation.scored_rows import ScoredRows, parts_in

T = TypeVar("T")
WORKSPACE = "workspace"
SCORED = "metrics/scored"
# Results from before the scored rows were kept have only these, of dev.
PREDICTIONS = "metrics/predictions"
GOLD = "metrics/gold.csv"
_ADVICE = "Restore it, or write it again with `dvc repro`."


@dataclass(frozen=True)
class Revision:
    name: str
    # By model, and then by part.
    scored: dict[str, dict[str, ScoredRows]]
    # Of the other models. Like `gold`, each table is indexed by its rows' ids.
    predictions: dict[str, pd.DataFrame]
    gold: pd.DataFrame | None

    @property
    def models(self) -> list[str]:
        return sorted([*self.scored, *self.predictions])


def read_revision(name: str) -> Revision:
    """Of the project around the current folder."""
    with _files_of(name) as (files, root):

        def read(path: str, parse: Callable[[pd.DataFrame], T]) -> T:
            with files.open(f"{root}/{path}", "rb") as file:
                return _parsed(file, parse, f"{path} in {name}")

        def models_in(folder: str) -> list[str]:
            place = f"{root}/{folder}"
            found = map(PurePosixPath, files.ls(place, detail=False) if files.isdir(place) else [])
            return sorted(path.stem for path in found if path.suffix == ".csv")

        scored = {model: read(f"{SCORED}/{model}.csv", _scored) for model in models_in(SCORED)}
        predictions = {
            model: read(f"{PREDICTIONS}/{model}.csv", _predictions)
            for model in models_in(PREDICTIONS)
            if model not in scored
        }
        if not (scored or predictions):
            raise PclError(f"{name} has no predictions in {PREDICTIONS}/. `dvc repro` writes them.")
        gold = read(GOLD, _gold) if files.isfile(f"{root}/{GOLD}") else None
        return Revision(name, scored, predictions, gold)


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


def _parsed(file: BinaryIO, parse: Callable[[pd.DataFrame], T], where: str) -> T:
    try:
        # A table's empty cells can be right, so only this shows that its end is lost.
        if not (content := file.read()).endswith(b"\n"):
            raise ValueError("it is cut short")
        options: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}
        return parse(pd.read_csv(BytesIO(content), dtype={"id": str}, **options))
    except (ValueError, KeyError) as error:
        raise PclError(f"{where} is damaged ({first_line(error)}). {_ADVICE}") from error


def _scored(table: pd.DataFrame) -> dict[str, ScoredRows]:
    parts = parts_in(table)
    for rows in parts.values():
        for answers in rows.answers.values():
            for label in _labels_in(answers):
                columns = [label, untuned_column(label), score_column(label)]
                given = answers[columns].dropna(how="all")
                _check(given, columns[:2], columns[2:])
        _check(rows.gold.fillna(dict.fromkeys(LABELS, 0)), _labels_in(rows.gold), ["group"])
    return parts


def _predictions(table: pd.DataFrame) -> pd.DataFrame:
    labels = _labels_in(table)
    return _check(table.set_index("id"), labels, list(map(score_column, labels)))


def _gold(table: pd.DataFrame) -> pd.DataFrame:
    return _check(table.set_index("id"), _labels_in(table), ["group"])


def _labels_in(table: pd.DataFrame) -> list[str]:
    if not (labels := [label for label in LABELS if label in table]) or table.empty:
        raise ValueError("it has no labels")
    return labels


def _check(table: pd.DataFrame, flags: list[str], numbers: list[str]) -> pd.DataFrame:
    if not (table.index.is_unique and table[flags].isin([0, 1]).all(axis=None)):
        raise ValueError("it needs distinct ids, and labels that are 0 or 1")
    if (table := table[[*flags, *numbers]].astype(float)).isna().any(axis=None):
        raise ValueError("a number is missing")
    return table

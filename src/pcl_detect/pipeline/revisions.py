"""A project's files, as a commit, an experiment or the workspace has them."""

import re
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from dvc.exceptions import DvcException
from dvc.fs import localfs
from dvc.repo import Repo
from dvc.repo.experiments.refs import CELERY_FAILED_STASH, CELERY_STASH
from dvc.repo.experiments.stash import ExpStash
from dvc.repo.experiments.utils import exp_refs_by_baseline
from dvc.scm import SCM, resolve_rev
from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.params import Params

WORKSPACE = "workspace"
PARAMS = "params.yaml"
SCORED = "metrics/scored"
# Results from before the scored rows were kept have only these, of dev.
PREDICTIONS = "metrics/predictions"


@dataclass(frozen=True)
class Revision:
    name: str
    # An fsspec file system, and the project's folder in it.
    files: Any
    root: str

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
        if not self.files.isfile(place := f"{self.root}/{path}"):
            return None
        with self.files.open(place, "rb") as file:
            return bytes(file.read())

    def read_yaml(self, path: str) -> dict[str, Any]:
        """Return a file's keys, which are none if it is missing or damaged."""
        try:
            content = YAML(typ="safe").load(self.read(path) or b"")
        except YAMLError:
            return {}
        return content if isinstance(content, dict) else {}

    @cached_property
    def params(self) -> Params | None:
        """Its params, or None if they are missing or have a bad value."""
        try:
            return Params.model_validate(self.read_yaml(PARAMS))
        except ValidationError:
            return None

    @cached_property
    def models(self) -> list[str]:
        """The entries that it trains. Other results are left over, or too slow to keep fresh."""
        if self.params:
            return self.params.models
        listed = self.read_yaml(PARAMS).get("models")
        return list(map(str, listed)) if isinstance(listed, list) else self.models_with_results

    @cached_property
    def kept_models(self) -> list[str]:
        """The entries that it trains, and the slow ones whose results it keeps on purpose."""
        entries = self.params.model if self.params else {}
        slow = [
            name for name in self.models_with_results if name in entries and entries[name].hashed
        ]
        return list(dict.fromkeys([*self.models, *slow]))

    @cached_property
    def models_with_results(self) -> list[str]:
        folders = [f"{self.root}/{folder}" for folder in (SCORED, PREDICTIONS)]
        paths = (
            PurePosixPath(path)
            for folder in filter(self.files.isdir, folders)
            for path in self.files.ls(folder, detail=False)
        )
        return sorted({path.stem for path in paths if path.suffix == ".csv"})


@dataclass(frozen=True)
class History:
    """The git repository of the project around the current folder."""

    git: Any
    root: Path

    def revision(self, name: str) -> Revision:
        if name == WORKSPACE:
            return Revision(name, localfs.fs, self.root.as_posix())
        return self._at(name, self._resolve(name))

    def experiments(self) -> list[Revision]:
        """Return the finished experiments of HEAD, by name."""
        head = self._resolve("HEAD")
        refs = sorted(exp_refs_by_baseline(self.git, {head})[head], key=lambda ref: ref.name)
        return [self._at(ref.name, self.git.get_ref(str(ref))) for ref in refs]

    def unfinished_experiments(self) -> list[str]:
        """Return the names of HEAD's experiments that wait in the queue, or failed there."""
        head = self._resolve("HEAD")
        return sorted(
            entry.name or commit[:7]
            for queue in (CELERY_STASH, CELERY_FAILED_STASH)
            for commit, entry in ExpStash(self.git, queue).stash_revs.items()
            if entry.baseline_rev == head
        )

    def _at(self, name: str, commit: str) -> Revision:
        inside = PurePosixPath("/", self.root.relative_to(self.git.root_dir).as_posix())
        return Revision(name, self.git.get_fs(commit), str(inside).rstrip("/"))

    def _resolve(self, name: str) -> str:
        try:
            # Unlike git, DVC also knows experiments by name.
            return str(resolve_rev(self.git, name))
        # Git's libraries raise KeyError for a parent that a shallow clone lacks.
        except (DvcException, KeyError) as error:
            cause = first_line(error)
            raise PclError(f"Cannot read {name}: {cause}. {_fetch_advice(name)}") from error


@contextmanager
def open_history() -> Iterator[History]:
    """Yield the history, whose revisions can be read until the block ends."""
    try:
        root = Path(Repo.find_root())
        with closing(SCM(str(root))) as git:
            yield History(git, root)
    except DvcException as error:
        raise PclError(f"Cannot read the project's results: {first_line(error)}") from error


def _fetch_advice(name: str) -> str:
    branch = re.split("[~^]", name.removeprefix("origin/"))[0]
    if branch == "HEAD" or branch != name.removeprefix("origin/"):
        return "If this clone is shallow, run `git fetch --unshallow`."
    target = f"refs/remotes/{name}" if name != branch else branch
    fetch = shlex.join(["git", "fetch", "--depth=1", "origin", f"{branch}:{target}"])
    return f"If it is a branch that this clone lacks, as a shallow one does, run `{fetch}`."

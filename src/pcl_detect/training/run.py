"""What came of training: a run's folder, and the archive that holds an entry's runs."""

import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
from safetensors.numpy import load_file, save

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.files import SCRATCH, read_json, whole, write_json
from pcl_detect.core.hashing import fingerprint
from pcl_detect.core.params import Classical
from pcl_detect.core.store import recorded_files
from pcl_detect.corpora.schema import labels_for
from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks
from pcl_detect.training.data import RunData
from pcl_detect.training.spec import RunSpec

# All the code that can change a run, as it was when the process started.
CODE = [
    *(Path(__file__).parents[1] / package for package in ("core", "corpora", "features", "models")),
    *sorted(Path(__file__).parent.glob("*.py")),
]
CODE_DIGEST = fingerprint(None, CODE)
_FACTS_FILE = "run.json"
_LOGITS_FILE = "logits.safetensors"

# Runs that are still to be trained or opened, by name.
Planned = Mapping[str, tuple[RunSpec, RunData]]


@dataclass
class History:
    # Each step's training loss.
    losses: list[float] = field(default_factory=list)
    # For each epoch: its number, `train_loss`, `validation_loss`, `validation_average_precision`.
    epochs: list[dict[str, float]] = field(default_factory=list)
    # The epoch whose weights were kept, if validation chose it.
    best_epoch: int | None = None


def digest_of(spec: RunSpec, data: RunData) -> str:
    """Return a hash of a run's settings and rows, whichever entry asks for it."""
    return fingerprint([spec.model_dump(exclude={"entry", "rows"}), data.digest], [])


@dataclass(frozen=True)
class Run:
    spec: RunSpec
    data: RunData
    # It holds the logits, the marks and the weights that were trained.
    folder: Path

    @property
    def kind(self) -> Literal["classical", "transformer", "phrases"]:
        return "classical" if isinstance(self.spec.recipe, Classical) else self.spec.recipe.kind

    @cached_property
    def labels(self) -> list[str]:
        return labels_for(self.spec.task, self.data.main_train)

    @property
    def reads_keyword(self) -> bool:
        return self.data.gives_keyword(self.spec.recipe.encoder)

    @cached_property
    def facts(self) -> dict[str, Any]:
        """Its `digest`, its `arithmetic`, and the fields of its `History`."""
        facts: dict[str, Any] = read_json(self.folder / _FACTS_FILE)
        return facts

    @cached_property
    def logits(self) -> dict[str, Scores]:
        """[rows, labels], for validation and for each test."""
        return load_file(self.folder / _LOGITS_FILE)

    def marks(self, test: str) -> Marks | None:
        """Return the marks of the test's rows that have gold spans, if the model marks."""
        path = self._marks_file(test)
        return Marks(**load_file(path)) if path.exists() else None

    def save(
        self, arithmetic: str, history: History, logits: dict[str, Scores], marks: dict[str, Marks]
    ) -> None:
        facts = {"digest": digest_of(self.spec, self.data), "arithmetic": arithmetic}
        write_json(self.folder / _FACTS_FILE, facts | vars(history))
        save_logits(logits, self.folder / _LOGITS_FILE)
        for test, each in marks.items():
            self._marks_file(test).write_bytes(save(vars(each)))

    def _marks_file(self, test: str) -> Path:
        return self.folder / f"marks-{test}.safetensors"


def save_logits(logits: Mapping[str, Scores], path: Path) -> None:
    with whole(path) as draft:
        draft.write_bytes(save({name: np.ascontiguousarray(each) for name, each in logits.items()}))


def save_runs(runs: Mapping[str, Run], path: Path) -> None:
    """Write one zip file.

    DVC restores only outputs that it may delete first, and a file, unlike a folder, cannot hold
    anything of a user's. A zip also has a checksum of each of its members.
    """
    with whole(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, run in runs.items():
            for file in recorded_files(run.folder):
                # It has no date of its own, so that equal runs give equal bytes.
                member = zipfile.ZipInfo(f"{name}/{file.relative_to(run.folder).as_posix()}")
                with file.open("rb") as source, archive.open(member, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(source, copy)


@contextmanager
def open_runs(path: Path, planned: Planned) -> Iterator[dict[str, Run]]:
    """Yield the runs, unpacked for the block. They must be whole, and be the ones planned."""
    stage = f"fit@{path.stem}"
    if not path.is_file():
        raise PclError(f"There is no {path}. Run `dvc repro {stage}`.")
    with TemporaryDirectory(dir=path.parent, prefix=SCRATCH) as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                wanted = [file for file in archive.namelist() if file.partition("/")[0] in planned]
                archive.extractall(scratch, wanted)
        except (zipfile.BadZipFile, EOFError) as error:
            raise PclError(
                f"{path} is damaged ({first_line(error)}). "
                f"Run `dvc repro --force --single-item {stage}`."
            ) from error
        runs = {name: Run(*plan, Path(scratch, name)) for name, plan in planned.items()}
        for run in runs.values():
            if not run.folder.is_dir() or run.facts["digest"] != digest_of(run.spec, run.data):
                raise PclError(f"{path} is of other params or rows. Run `dvc repro {stage}`.")
        yield runs

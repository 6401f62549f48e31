"""What training leaves in a folder: logits, losses and the weights that it trained."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from pcl_detect.core.files import read_json, write_json
from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks

WEIGHTS_FILE = "trained.safetensors"
_FACTS_FILE = "run.json"
_LOGITS_FILE = "logits.safetensors"


@dataclass(frozen=True)
class Run:
    folder: Path

    @cached_property
    def facts(self) -> dict[str, Any]:
        """Its `experiment`, `arithmetic`, `revision`, `labels`, `losses` and use of a `keyword`."""
        facts: dict[str, Any] = read_json(self.folder / _FACTS_FILE)
        return facts

    @property
    def labels(self) -> list[str]:
        return list(self.facts["labels"])

    @cached_property
    def logits(self) -> dict[str, Scores]:
        """[rows, labels], for validation and each test and check."""
        return load_file(self.folder / _LOGITS_FILE)

    def marks(self, test: str) -> Marks | None:
        """For the test's rows that have gold spans, by their index in its corpus."""
        path = self._marks_file(test)
        return Marks(**load_file(path)) if path.exists() else None

    def save(self, facts: dict[str, Any], logits: dict[str, Scores]) -> None:
        write_json(self.folder / _FACTS_FILE, facts)
        arrays = {part: np.ascontiguousarray(scores) for part, scores in logits.items()}
        (self.folder / _LOGITS_FILE).write_bytes(save(arrays))

    def save_marks(self, test: str, marks: Marks) -> None:
        self._marks_file(test).write_bytes(save(vars(marks)))

    def _marks_file(self, test: str) -> Path:
        return self.folder / f"marks-{test}.safetensors"

"""One training run as plain data, and the key that names it."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.corpora.schema import labels_for
from pcl_detect.labels import Task
from pcl_detect.params import Beta, Classical, Tfidf, Trainable, Transformer, Weighting

VALIDATION = "validation"
DEV = "dev"

_PACKAGE = Path(__file__).parents[1]
# What can change a run, given its settings, rows and precision.
CODE = [
    *(_PACKAGE / folder for folder in ("features", "models", "training")),
    *(_PACKAGE / f"{module}.py" for module in ("corpora/spans", "devices", "labels")),
]


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a corpus. Features cover the whole corpus, so that experiments share them."""

    # In the layout of `corpora.schema`, indexed from 0.
    corpus: pd.DataFrame
    # A selection from it, with its index.
    table: pd.DataFrame

    @classmethod
    def all_of(cls, table: pd.DataFrame) -> Self:
        corpus = table.reset_index(drop=True)
        return cls(corpus, corpus)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.table.reset_index())


@dataclass(frozen=True, eq=False)
class Experiment:
    # The first corpus decides which labels are learnt.
    train: list[Rows]
    validation: list[Rows]
    tests: dict[str, Rows]
    recipe: Classical | Transformer
    task: Task
    weighting: Weighting
    beta: Beta
    seed: int
    # Classical recipes need it.
    tfidf: Tfidf | None = None
    # Whether the run also keeps what a detector needs: trained weights and a highlighter.
    detector: bool = field(default=False, kw_only=True)

    @cached_property
    def labels(self) -> list[str]:
        return labels_for(self.task, self.train[0].table)

    @property
    def held_out(self) -> dict[str, list[Rows]]:
        """The parts that the run scores."""
        return {VALIDATION: self.validation} | {name: [rows] for name, rows in self.tests.items()}

    @property
    def settings(self) -> dict[str, Any]:
        return {
            # An entry's own task, seed, folds and so on have already been applied.
            "recipe": self.recipe.model_dump(exclude=set(Trainable.model_fields)),
            "task": self.task,
            "weighting": self.weighting,
            "beta": self.beta.model_dump() if self.weighting == "ens" else None,
            "seed": self.seed,
            "tfidf": self.tfidf.model_dump() if self.tfidf and not self.recipe.encoder else None,
            "detector": self.detector,
        }

    def key(self, arithmetic: str) -> str:
        """Everything that the run depends on. `arithmetic` names the device and its precision."""
        parts = {"train": self.train, **self.held_out}
        rows = {name: [each.digest for each in part] for name, part in parts.items()}
        # A local encoder counts by its files, since it has no revision.
        encoder = [Path(self.recipe.encoder.name)] if self.recipe.encoder else []
        return fingerprint([key_of(self.settings), rows, arithmetic], encoder)


def key_of(settings: object) -> str:
    """The part of a key that needs no data: settings, and the code that trains."""
    return fingerprint(settings, CODE)


def digest_of(table: pd.DataFrame) -> str:
    return hashlib.sha256(table.to_json(orient="split").encode()).hexdigest()

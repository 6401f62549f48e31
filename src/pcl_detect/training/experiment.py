"""One training run as plain data, and the record and key that name it."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.code import PACKAGE, code_digest, library_versions
from pcl_detect.core.labels import Task
from pcl_detect.core.params import Beta, Classical, OnEncoder, Tfidf, Trainable, Weighting
from pcl_detect.corpora.schema import labels_for
from pcl_detect.features.pinning import pinned
from pcl_detect.training.makers import ALL_MODULES, maker_of

VALIDATION = "validation"
DEV = "dev"
# The checks that every entry takes.
JOINED = "joined"
PROBES = "probes"

# What can change a run of any kind, given its settings, rows and precision.
CODE = [
    path.with_suffix(".py") if not path.is_dir() else path
    for path in (PACKAGE.joinpath(*module.split(".")) for module in ALL_MODULES)
]


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a corpus. Features cover the whole corpus, so that experiments share them."""

    # In the layout of `corpora.schema`, indexed from 0.
    corpus: pd.DataFrame
    # A selection from it, with its index.
    table: pd.DataFrame
    name: str = ""

    @classmethod
    def all_of(cls, table: pd.DataFrame, name: str = "") -> Self:
        corpus = table.reset_index(drop=True)
        return cls(corpus, corpus, name)

    @cached_property
    def corpus_name(self) -> str:
        """A corpus that was given no name is called after its text."""
        return self.name or digest_of(self.corpus[["text", "context"]])[:16]

    @cached_property
    def digest(self) -> str:
        return digest_of(self.table.reset_index())


@dataclass(frozen=True)
class Parent:
    """A detector whose phrase heads a run starts from."""

    folder: Path
    digest: str
    # `threshold` leaves the heads as they are, `head` trains them on, and `linear` hands the
    # score to a logistic regression on the mean state.
    learns: Literal["threshold", "head", "linear"]


@dataclass(frozen=True, eq=False)
class Experiment:
    # The first corpus decides which labels are learnt.
    train: list[Rows]
    validation: list[Rows]
    tests: dict[str, Rows]
    recipe: Classical | OnEncoder
    task: Task
    weighting: Weighting
    beta: Beta
    seed: int
    # Classical recipes need it.
    tfidf: Tfidf | None = None
    # Whether the run also keeps what a detector needs: trained weights and a highlighter.
    detector: bool = field(default=False, kw_only=True)
    # Rows that are scored like the tests, but made to try one thing, such as long paragraphs.
    checks: dict[str, Rows] = field(default_factory=dict, kw_only=True)
    parent: Parent | None = field(default=None, kw_only=True)

    @cached_property
    def labels(self) -> list[str]:
        return labels_for(self.task, self.train[0].table)

    @property
    def held_out(self) -> dict[str, list[Rows]]:
        """The parts that the run scores."""
        others = {name: [rows] for name, rows in (self.tests | self.checks).items()}
        return {VALIDATION: self.validation} | others

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "recipe": recipe_settings(self.recipe),
            "task": self.task,
            "weighting": self.weighting,
            "beta": self.beta.model_dump() if self.weighting == "ens" else None,
            "seed": self.seed,
            "tfidf": self.tfidf.model_dump() if self.tfidf and not self.recipe.encoder else None,
            "detector": self.detector,
        }

    @property
    def request(self) -> dict[str, Any]:
        """The part of a run's record that says what was asked for."""
        parts = {"train": self.train, **self.held_out}
        return {
            "settings": self.settings,
            "labels": self.labels,
            "rows": {
                part: [{"corpus": rows.corpus_name, "digest": rows.digest} for rows in each]
                for part, each in parts.items()
            },
            "parent": self.parent and {"digest": self.parent.digest, "learns": self.parent.learns},
        }

    def record(self, arithmetic: str) -> dict[str, Any]:
        """Everything that the run depends on. `arithmetic` names the device and its precision."""
        maker, encoder = maker_of(self.recipe), self.recipe.encoder
        return self.request | {
            "arithmetic": arithmetic,
            "revision": encoder and pinned(encoder).revision,
            # A local encoder counts by its files, since it has no revision.
            "encoder_files": encoder and fingerprint(None, [Path(encoder.name)]),
            "code": code_digest(maker.modules),
            "libraries": library_versions(maker.libraries),
        }

    def key(self, arithmetic: str) -> str:
        return fingerprint(self.record(arithmetic), [])


def recipe_settings(recipe: Classical | OnEncoder) -> dict[str, Any]:
    """Less an entry's own task, seed, folds and so on, which an experiment has applied."""
    return recipe.model_dump(exclude=set(Trainable.model_fields))


def key_of(settings: object) -> str:
    """A key that needs no data: of settings, and of all the code that trains."""
    return fingerprint([settings, code_digest(ALL_MODULES)], [])


def digest_of(table: pd.DataFrame) -> str:
    return hashlib.sha256(table.to_json(orient="split").encode()).hexdigest()

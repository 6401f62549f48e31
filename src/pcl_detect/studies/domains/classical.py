"""The five classical models and the baselines, trained on one setup's rows."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score

from pcl_detect.checkpoints import fingerprint
from pcl_detect.features.tfidf import Vocabulary
from pcl_detect.labels import PCL
from pcl_detect.models.classical import ClassicalScorer
from pcl_detect.models.classical_training import as_arrays, estimator
from pcl_detect.studies.domains.rows import Rows
from pcl_detect.studies.domains.settings import Search, Study
from pcl_detect.studies.remembered import Logits

ALWAYS = "baseline_always_pcl"
RULE = "baseline_condesc"
# Beside the parts' raw scores, the value that cross-validation picked.
CHOSEN = "chosen"

_PACKAGE = Path(__file__).parents[2]
_CODE = [
    Path(__file__),
    _PACKAGE / "features/tfidf.py",
    *(_PACKAGE / f"models/{name}.py" for name in ("classical", "classical_training", "trees")),
]


@dataclass(frozen=True)
class Bench:
    """What the models of one setup share. Nothing is computed until a model needs it."""

    rows: Rows
    study: Study

    @cached_property
    def held_out(self) -> dict[str, pd.DataFrame]:
        return {"validation": self.rows.validation, **self.rows.tests}

    def key(self, search: Search | None) -> str:
        shared = self.study.model_dump(include={"seed", "tfidf", "folds"})
        return fingerprint([self._content, shared, search and search.model_dump()], _CODE)

    def baselines(self, has_replies: bool) -> dict[str, Logits]:
        found = {ALWAYS: {name: np.ones(len(rows)) for name, rows in self.held_out.items()}}
        if has_replies:
            found[RULE] = {
                name: np.where(rows["text"].str.contains("condesc", case=False), 1.0, -1.0)
                for name, rows in self.held_out.items()
            }
        return found

    def train(self, search: Search) -> Logits:
        """With no class weights, as in the thesis. Cross-validation judges by F1."""
        matrix, gold = self._matrices["train"], self.rows.train[PCL].to_numpy(np.intp)
        models = [estimator(recipe, self.study.seed) for recipe in search.candidates()]
        scores = [
            cross_val_score(model, matrix, gold, scoring="f1", cv=self._folds, n_jobs=-1).mean()
            for model in models
        ]
        best = int(np.argmax(scores))
        scorer = ClassicalScorer(self._vocabulary, {PCL: as_arrays(models[best].fit(matrix, gold))})
        logits = {
            name: scorer.matrix_logits(self._matrices[name]).ravel() for name in self.held_out
        }
        return logits | {CHOSEN: np.array([search.values[best]], np.float64)}

    @cached_property
    def _parts(self) -> dict[str, pd.DataFrame]:
        return {"train": self.rows.train, **self.held_out}

    @cached_property
    def _content(self) -> list[str]:
        return [
            fingerprint([name, rows.to_numpy().tolist()], []) for name, rows in self._parts.items()
        ]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.fit(self.rows.train, self.study.tfidf)

    @cached_property
    def _matrices(self) -> dict[str, sparse.csr_matrix]:
        return {
            name: self._vocabulary.matrix(rows["text"].tolist(), rows["context"].tolist())
            for name, rows in self._parts.items()
        }

    @cached_property
    def _folds(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        train = self.rows.train
        folds = StratifiedGroupKFold(self.study.folds, shuffle=True, random_state=self.study.seed)
        return list(folds.split(train, train[PCL], train["group"]))

"""The rows that a setup trains, tunes and is tested on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.corpora.split import Parts, drop_negatives, split_corpus
from pcl_detect.labels import PCL
from pcl_detect.params import Validation
from pcl_detect.studies.domains.plan import Setup
from pcl_detect.studies.domains.settings import Study


class UnavailableError(Exception):
    """The copies at hand cannot give a setup its rows."""


@dataclass(frozen=True)
class Rows:
    # These two can mix views, so their index is (view, position in it).
    train: pd.DataFrame
    validation: pd.DataFrame
    tests: dict[str, pd.DataFrame]

    def content(self) -> str:
        """A hash of every part's texts and labels."""
        parts = {"train": self.train, "validation": self.validation, **self.tests}
        columns = ["id", "text", "context", PCL]
        return fingerprint({n: rows[columns].to_numpy().tolist() for n, rows in parts.items()}, [])


def ratio_of(rows: pd.DataFrame) -> float:
    return float((rows[PCL] == 0).sum() / rows[PCL].sum())


@dataclass(frozen=True)
class Sampler:
    views: Path
    study: Study
    validation: Validation

    def rows(self, setup: Setup) -> Rows:
        suffix = "_truncated" if setup.truncated else ""
        sources = {view: self.parts(view + suffix, setup.ratio) for view in setup.train.split("+")}
        train = {view: parts.train for view, parts in sources.items()}
        validation = {view: parts.validation for view, parts in sources.items()}
        if setup.shots:
            train[setup.tests[0]] = self._shots(setup.tests[0], setup.shots)
        tests = {
            view: self.parts(view + suffix, ratio).dev
            if (ratio := setup.test_ratio(view))
            else self._view(view)
            for view in setup.tests
        }
        return Rows(pd.concat(train), pd.concat(validation), tests)

    def parts(self, view: str, ratio: int) -> Parts:
        """Only negatives are dropped, and every part must come near the ratio."""
        rows = self._view(view)
        if (of_release := rows["balanced"] == (ratio == 1)).any():
            rows = rows[of_release]
        # Without its test file, the split would quietly carve another test set from train.
        if lacking := {"train", "dev"} - set(rows["split"]):
            name = "train" if "train" in lacking else "test"
            raise UnavailableError(f"this copy of {view} lacks the imbalanced {name} file")
        share, split_seed, seed = self.validation.share, self.validation.seed, self.study.seed
        whole = split_corpus(rows, share=share, split_seed=split_seed, ratio=None, seed=seed)
        thinned = {name: drop_negatives(part, ratio, seed) for name, part in vars(whole).items()}
        reached = min(map(ratio_of, thinned.values()))
        if reached < (1 - self.study.ratio_tolerance) * ratio:
            raise UnavailableError(
                f"this copy of {view} has too few negatives: it reaches 1:{reached:.2f}"
            )
        return Parts(**thinned)

    def _view(self, view: str) -> pd.DataFrame:
        return pd.read_parquet(self.views / f"{view}.parquet")

    def _shots(self, view: str, shots: int) -> pd.DataFrame:
        """Half of them PCL. More shots add to the same rows."""
        pool = self.parts(view, 1).train
        shuffled = pool.iloc[np.random.default_rng(self.study.seed).permutation(len(pool))]
        chosen = shuffled.groupby(PCL).head(shots // 2)
        if len(chosen) < shots:
            raise UnavailableError(f"{view} has too few training rows to give {shots}")
        return chosen

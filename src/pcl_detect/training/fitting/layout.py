"""An experiment's corpora laid end to end, so that a model sees one table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pcl_detect.corpora.weighting import row_weights
from pcl_detect.training.fitting.experiment import VALIDATION, Experiment, Rows
from pcl_detect.training.fitting.job import Job


@dataclass(frozen=True)
class Layout:
    experiment: Experiment

    @cached_property
    def by_name(self) -> dict[str, pd.DataFrame]:
        parts = [self.experiment.train, *self.experiment.held_out.values()]
        return {rows.corpus_name: rows.corpus for part in parts for rows in part}

    @property
    def corpora(self) -> list[pd.DataFrame]:
        return list(self.by_name.values())

    def first_row(self, rows: Rows) -> int:
        return sum(map(len, self.corpora[: list(self.by_name).index(rows.corpus_name)]))

    def table(self, part: list[Rows]) -> pd.DataFrame:
        """Indexed by position among all the corpora's rows."""
        return pd.concat(
            [rows.table.set_axis(rows.table.index + self.first_row(rows)) for rows in part]
        )

    @cached_property
    def held_out(self) -> dict[str, pd.DataFrame]:
        return {name: self.table(part) for name, part in self.experiment.held_out.items()}

    @cached_property
    def train(self) -> pd.DataFrame:
        return self.table(self.experiment.train)

    @cached_property
    def job(self) -> Job:
        """Classes are weighted within each corpus, since their shares differ between corpora."""
        given = self.experiment
        weights = np.concatenate(
            [row_weights(r.table, given.labels, given.weighting, given.beta) for r in given.train]
        )
        return Job(self.train, self.held_out[VALIDATION], given.labels, weights, given.seed)

"""An entry's runs taken together: their pooled logits, calibrated on held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.labels import LABELS, PCL
from pcl_detect.models.calibration import Calibration, Scores, calibrate
from pcl_detect.models.marks import Marks
from pcl_detect.params import Committee, Recipe
from pcl_detect.scoring.committee import Mix, Seat
from pcl_detect.training.experiment import VALIDATION, Experiment
from pcl_detect.training.run import Run


@dataclass(frozen=True)
class Member:
    # The entry's name, with `.2` for the run that holds out fold 2.
    name: str
    experiment: Experiment
    run: Run

    @property
    def entry(self) -> str:
        return self.name.partition(".")[0]


@dataclass(frozen=True)
class Outcome:
    recipe: Recipe
    members: list[Member]

    @cached_property
    def mix(self) -> Mix:
        """Each entry has one vote, which its runs share."""
        entries = [member.entry for member in self.members]
        seats = [
            Seat(
                name=member.name,
                kind="transformer" if member.experiment.recipe.encoder else "classical",
                shares={
                    label: self._votes(member.entry, label) / entries.count(member.entry)
                    for label in member.run.labels
                },
            )
            for member in self.members
        ]
        return Mix(
            seats=seats,
            labels=[label for label in LABELS if any(seat.shares.get(label) for seat in seats)],
            categories_given_pcl=isinstance(self.recipe, Committee)
            and self.recipe.categories_given_pcl,
        )

    def _votes(self, entry: str, label: str) -> bool:
        if not isinstance(recipe := self.recipe, Committee):
            return True
        return entry in ((label != PCL and recipe.category_members) or recipe.members)

    @cached_property
    def held_out(self) -> tuple[pd.DataFrame, Scores]:
        """Every row that a run held out, scored by only the runs that did.

        The rows are indexed by the number of their corpus, 0 for the first, and their place in it.
        A label that none of those runs votes on is NaN.
        """
        numbers: dict[int, int] = {}
        tables = [
            pd.concat(
                {
                    numbers.setdefault(id(rows.corpus), len(numbers)): rows.table
                    for rows in member.experiment.validation
                }
            )
            for member in self.members
        ]
        rows = pd.concat(tables)
        rows = rows[~rows.index.duplicated()]
        logits = [
            pd.DataFrame(member.run.logits[VALIDATION], table.index).reindex(rows.index).to_numpy()
            for member, table in zip(self.members, tables, strict=True)
        ]
        return rows, self.mix.combined(logits)

    @cached_property
    def calibrations(self) -> dict[str, Calibration]:
        (rows, logits), labels = self.held_out, self.mix.labels
        return calibrate(logits, rows[labels].mask(np.isnan(logits)), labels)

    def validation(self, labels: list[str]) -> Scorecard:
        """On the held-out rows that have a gold label and a logit for each of `labels`."""
        rows, logits = self.held_out
        logits = logits[:, list(map(self.mix.labels.index, labels))]
        known = rows[labels].notna().all(axis=1).to_numpy() & ~np.isnan(logits).any(axis=1)
        fits = {label: self.calibrations[label] for label in labels}
        return Scorecard(rows[known], logits[known], fits)

    @property
    def sections(self) -> list[list[str]]:
        """The labels of each subtask that it predicts."""
        labels = self.mix.labels
        both = [label for label in labels if label == PCL], [each for each in labels if each != PCL]
        return [section for section in both if section]

    @cached_property
    def tests(self) -> dict[str, Scorecard]:
        """The tests that every run took, each on the labels that its rows have."""
        scorecards = {}
        for name, rows in self.members[0].experiment.tests.items():
            known = [label for label in self.mix.labels if rows.table[label].notna().all()]
            if known and all(name in member.run.logits for member in self.members):
                logits = self.mix.combined([member.run.logits[name] for member in self.members])
                columns = list(map(self.mix.labels.index, known))
                fits = {label: self.calibrations[label] for label in known}
                scorecards[name] = Scorecard(rows.table, logits[:, columns], fits)
        return scorecards

    def marks(self, test: str) -> Marks | None:
        return self.members[0].run.marks(test)

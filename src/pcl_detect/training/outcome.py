"""An entry's runs taken together: their pooled logits, calibrated on held-out rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS, PCL, WEIGHT
from pcl_detect.core.params import Committee, OnEncoder, Phrases, Recipe
from pcl_detect.detector.clauses import RARITY, category_rates
from pcl_detect.detector.mix import Mix, Seat
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.models.calibration import Calibration, Scores, calibrate, counts_of
from pcl_detect.models.marks import Marks
from pcl_detect.training.fitting.experiment import VALIDATION, Experiment, Rows
from pcl_detect.training.fitting.run import Run


@dataclass(frozen=True)
class Member:
    # The entry's name, with `.2` if it holds out fold 2, and `.seed-3` for that later seed.
    name: str
    experiment: Experiment
    run: Run

    @property
    def entry(self) -> str:
        return self.name.partition(".")[0]

    @property
    def fold(self) -> int | None:
        number = self.name.partition(".")[2].partition(".")[0]
        return int(number) if number.isdigit() else None

    @property
    def kind(self) -> Literal["classical", "transformer", "phrases"]:
        recipe = self.experiment.recipe
        return recipe.kind if isinstance(recipe, OnEncoder) else "classical"


@dataclass(frozen=True)
class Outcome:
    recipe: Recipe
    members: list[Member]

    @classmethod
    def of(cls, recipe: Recipe, experiments: dict[str, Experiment], runs: dict[str, Run]) -> Self:
        return cls(recipe, [Member(name, each, runs[name]) for name, each in experiments.items()])

    @cached_property
    def mix(self) -> Mix:
        """Each entry has one vote, which its runs share."""
        entries = [member.entry for member in self.members]
        seats = [
            Seat(
                name=member.name,
                kind=member.kind,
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
        numbers: dict[str, int] = {}
        tables = [
            pd.concat(
                {
                    numbers.setdefault(rows.corpus_name, len(numbers)): rows.table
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
        gold = rows[labels].mask(np.isnan(logits)).assign(**{WEIGHT: counts_of(rows)})
        fits = calibrate(logits, gold, labels)
        if not (isinstance(self.recipe, Phrases) and (share := self.recipe.pcl_share)):
            return fits
        found = float(np.average(rows[PCL].fillna(0), weights=gold[WEIGHT]))
        if not 0 < found < 1:
            raise PclError("pcl_share needs held-out rows both with and without PCL.")
        return {label: fit.for_share(share, found) for label, fit in fits.items()}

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
                scorecards[name] = self._scorecard(name, rows, known)
        return scorecards

    @cached_property
    def checks(self) -> dict[str, Scorecard]:
        """Each on the labels that flag a text."""
        checks = self.members[0].experiment.checks.items()
        return {name: self._scorecard(name, rows, self.sections[0]) for name, rows in checks}

    def _scorecard(self, name: str, rows: Rows, labels: list[str]) -> Scorecard:
        logits = self.mix.combined([member.run.logits[name] for member in self.members])
        columns = list(map(self.mix.labels.index, labels))
        fits = {label: self.calibrations[label] for label in labels}
        return Scorecard(rows.table, logits[:, columns], fits)

    @cached_property
    def category_rates(self) -> dict[str, float]:
        """Of the rows that taught the member that marks phrases."""
        marker = self.members[0].experiment
        rates = category_rates(marker.train[0].table)
        if not isinstance(marker.recipe, Phrases) or marker.recipe.rarity is None:
            return rates
        # Every detector raises its rates to `RARITY`, so these make up for the difference.
        power = marker.recipe.rarity / RARITY
        return {name: round(rate**power, 4) for name, rate in rates.items()}

    def marks(self, test: str) -> Marks | None:
        return self.members[0].run.marks(test)

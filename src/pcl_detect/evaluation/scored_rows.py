"""Each row's gold labels beside each seed's answers: all that a comparison needs, and no text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from pcl_detect.core.labels import LABELS, untuned_column
from pcl_detect.evaluation.scorecard import Scorecard

# The values of the file's column `part`.
HELD_OUT, DEV = "held_out", "dev"
_GOLD = "_gold"


@dataclass(frozen=True)
class ScoredRows:
    """Its tables are indexed by id, alike. What a row was not scored on is NaN."""

    # `group`, and a column for each label.
    gold: pd.DataFrame
    # By seed, the detector's first: each label's decision, score and untuned decision.
    answers: dict[int, pd.DataFrame]

    @classmethod
    def of(cls, rows: pd.DataFrame, by_seed: Mapping[int, Sequence[Scorecard]]) -> Self:
        """A seed's scorecards each cover some labels, on some of `rows`."""
        ids = pd.Index(rows["id"])
        answers = {
            seed: pd.concat(map(_answers_in, cards), axis=1).reindex(rows.index).set_axis(ids)
            for seed, cards in by_seed.items()
        }
        labels = [label for label in LABELS if label in next(iter(answers.values()))]
        # Numbered, because a group's own name can be corpus text.
        groups = pd.factorize(rows["group"])[0] + 1
        return cls(rows[labels].astype(float).set_axis(ids).assign(group=groups), answers)

    @property
    def first(self) -> pd.DataFrame:
        return next(iter(self.answers.values()))

    def only(self, ids: "pd.Index[str]") -> "ScoredRows":
        answers = {seed: table.loc[ids] for seed, table in self.answers.items()}
        return ScoredRows(self.gold.loc[ids], answers)


def as_table(parts: Mapping[str, ScoredRows]) -> pd.DataFrame:
    tables = {}
    for part, rows in parts.items():
        gold = rows.gold.rename(columns={label: label + _GOLD for label in LABELS})
        for seed, answers in rows.answers.items():
            tables[part, seed] = pd.concat([gold, answers], axis=1)
    return pd.concat(tables, names=["part", "seed", "id"]).reset_index()


def parts_in(table: pd.DataFrame) -> dict[str, ScoredRows]:
    """The reverse of `as_table`. A table of any other shape raises a ValueError or KeyError."""
    gold = {label + _GOLD: label for label in LABELS if label in table}
    numbers = table.set_index(["part", "seed", "id"]).astype(float)
    if not numbers.index.is_unique:
        raise ValueError("it needs distinct ids")
    parts = {}
    for part in (HELD_OUT, DEV):
        of_part = numbers.loc[[part]].groupby("seed", sort=False)
        by_seed = {int(str(seed)): rows.droplevel(["part", "seed"]) for seed, rows in of_part}
        first = next(iter(by_seed.values()))
        if not all(each.isna().equals(first.isna()) for each in by_seed.values()):
            raise ValueError("its seeds have different rows")
        parts[part] = ScoredRows(
            first[["group", *gold]].rename(columns=gold),
            {seed: each.drop(columns=["group", *gold]) for seed, each in by_seed.items()},
        )
    return parts


def _answers_in(card: Scorecard) -> pd.DataFrame:
    untuned = pd.DataFrame(card.logits > 0, card.rows.index, list(card.calibrations))
    return pd.concat([card.predictions, untuned.rename(columns=untuned_column)], axis=1).astype(
        float
    )

"""The rows that teach, and which of them can also show how well the result does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import PCL, WEIGHT
from pcl_detect.core.text import normalise
from pcl_detect.detector.learnt import learnt_digest
from pcl_detect.tables.verdict_keys import verdict_key
from pcl_detect.teaching.examples import Example
from pcl_detect.teaching.parents import Parent
from pcl_detect.teaching.strength import FOLDS

# Two for each fold.
FEWEST_OF_EACH_CLASS = 2 * FOLDS


@dataclass(frozen=True)
class Lesson:
    # A row that `judges` is new to the parent. One that is `measured` also gives the figures.
    rows: pd.DataFrame
    # Whether the measured rows stand for all of the user's text, and so can set a threshold.
    is_fair_sample: bool
    # On rows that were left out or treated apart.
    notes: list[str]

    @classmethod
    def of(cls, examples: Sequence[Example], parent: Parent, *, fair_sample: bool = False) -> Self:
        """`fair_sample` is the user's word. Rows that `pcl sample` drew do not need it."""
        rows, notes = _usable(examples)
        known = rows["text"].map(learnt_digest).isin(parent.manifest.learnt_texts)
        judges = ~rows["group"].isin(rows["group"][known])
        _require_enough(rows, " ".join(["Label more.", *notes]))
        _require_enough(
            rows[judges],
            f"{parent.name} has learnt from the others. Start again --from its own parent.",
        )
        if seen := int((~judges).sum()):
            notes.append(f"Rows that only teach, as {parent.name} has learnt from them: {seen:,}.")

        drawn = judges & rows[WEIGHT].notna()
        is_drawn = not _shortage(rows[drawn])
        if is_drawn:
            notes.append(
                f"Rows that pcl sample drew: {drawn.sum():,}. They alone give the threshold and "
                "the figures, each weighed by its chance of being drawn."
            )
        elif drawn.any() and not fair_sample:
            notes.append(
                f"Rows that pcl sample drew: {drawn.sum():,}. A threshold needs "
                f"{FEWEST_OF_EACH_CLASS} of each class among them."
            )
        measured, weights = drawn if is_drawn else judges, rows[WEIGHT].fillna(1)
        is_fair = is_drawn or fair_sample
        rows = rows.assign(judges=judges, measured=measured, **{WEIGHT: weights if is_fair else 1})
        return cls(rows, is_fair, notes)


def _usable(examples: Sequence[Example]) -> tuple[pd.DataFrame, list[str]]:
    with_text = [example for example in examples if normalise(example.text)]
    usable = [example for example in with_text if example.label is not None]
    keys = [verdict_key(example.text) for example in usable]
    rows = pd.DataFrame(
        {
            "text": pd.array([example.text for example in usable], object),
            "key": keys,
            PCL: [example.label for example in usable],
            "group": _groups(keys, [example.group for example in usable]),
            WEIGHT: [1 / (example.chance or np.nan) for example in usable],
        }
    )
    reasons = Counter(["having no text"] * (len(examples) - len(with_text)))
    reasons.update(example.left_out_for for example in with_text if example.label is None)
    notes = [f"Rows left out for {reason}: {count:,}." for reason, count in reasons.items()]
    if both := rows.groupby("key")[PCL].nunique().gt(1).sum():
        notes.append(f"Texts that have both labels, and are learnt with both: {both:,}.")
    return rows, notes


def _groups(texts: list[str], groups: list[str]) -> list[str]:
    """Rows stay together if they share a text or a group, also by way of other rows."""
    if not texts:
        return []
    text_of = pd.factorize(np.array(texts, object))[0]
    named = np.flatnonzero([bool(group) for group in groups])
    group_of = len(texts) + pd.factorize(np.array(groups, object)[named])[0]
    links = coo_array((np.ones(len(named)), (text_of[named], group_of)), shape=[2 * len(texts)] * 2)
    return list(map(str, connected_components(links, directed=False)[1][text_of]))


def _require_enough(rows: pd.DataFrame, advice: str) -> None:
    if shortage := _shortage(rows):
        raise PclError(f"Too few labels: {shortage}. {advice}")
    for label, kind in ((1, "PCL"), (0, "plain")):
        if (groups := rows["group"][rows[PCL] == label].nunique()) < FOLDS:
            raise PclError(
                f"Too few groups: the {kind} rows lie in {groups}, and cross-validation needs "
                f"{FOLDS}. Name a finer column with --group, or none."
            )


def _shortage(rows: pd.DataFrame) -> str | None:
    for label, kind in ((1, "PCL"), (0, "plain")):
        if (count := rows["key"][rows[PCL] == label].nunique()) < FEWEST_OF_EACH_CLASS:
            return (
                f"teaching needs {FEWEST_OF_EACH_CLASS} different {kind} texts to learn from and "
                f"judge by, and there are {count}"
            )
    return None

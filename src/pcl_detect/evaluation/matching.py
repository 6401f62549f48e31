"""Which prediction answers which gold row."""

from typing import Literal

import pandas as pd

from pcl_detect.core.errors import PclError, warn
from pcl_detect.tables.answers import Answers
from pcl_detect.tables.source import counting_order

Order = Literal["gold", "id"]


def matched(
    answers: Answers, key: Answers, order: Order | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Predictions and gold, row for row: by id where both have one, and otherwise by position."""
    _check_sizes(answers, key)
    if answers.ids is not None and key.ids is not None:
        return _by_id(answers, answers.ids, key, key.ids), key.labels
    named, unnamed = (answers, key) if key.ids is None else (key, answers)
    if named.ids is None:
        if order == "id":
            raise PclError(f"--order id needs a column id or par_id, and {key.name} has none.")
        return answers.labels, key.labels
    ids = named.ids
    ascending = sorted(range(len(ids)), key=lambda row: counting_order(ids[row]))
    if order is None and ascending != sorted(ascending):
        warn(
            f"{unnamed.name} has no ids, so its rows are taken to be in the order of {named.name}, "
            "which is not by id. If they are by ascending id, use --order id; --order gold "
            "confirms this order."
        )
    if order != "id":
        return answers.labels, key.labels
    if named is answers:
        return answers.labels.iloc[ascending], key.labels
    return answers.labels.set_axis(ascending).sort_index(), key.labels


def _check_sizes(answers: Answers, key: Answers) -> None:
    given, wanted = len(answers.labels), len(key.labels)
    if given != wanted:
        cause = " The usual cause is a dropped empty paragraph, which needs an answer too."
        raise PclError(
            f"{answers.name} has {given} rows, but {key.name} has {wanted}."
            + (cause if given < wanted else "")
        )


def _by_id(answers: Answers, given: list[str], key: Answers, wanted: list[str]) -> pd.DataFrame:
    if given == wanted:
        return answers.labels
    if unanswered := set(wanted) - set(given):
        raise PclError(f"{answers.name} has no row with the id {min(unanswered)!r}.")
    if len(set(wanted)) < len(wanted):
        raise PclError(f"{key.name} repeats an id, and {answers.name} has another order.")
    return answers.labels.set_axis(given).loc[wanted]

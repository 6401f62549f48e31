"""`pcl compare`: which models of two revisions can be set against each other, and on which rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS
from pcl_detect.evaluation.comparison import Comparison, compare_rows, shared_sections
from pcl_detect.evaluation.scored_rows import DEV, HELD_OUT, ScoredRows
from pcl_detect.pipeline.revisions import GOLD, SCORED, Revision, read_revision

Parts = dict[str, ScoredRows]


@dataclass(frozen=True)
class ModelReport:
    # It is None if the two sides cannot be judged, and `unjudged` then says why.
    held_out: Comparison | None
    unjudged: str | None
    dev: Comparison
    # On the old side and the new.
    seeds: tuple[int, int]


@dataclass(frozen=True)
class ComparisonReport:
    title: str
    models: dict[str, ModelReport]
    not_rerun: list[str]
    # By model, the reason.
    left_out: dict[str, str]

    @property
    def worse(self) -> list[str]:
        return [
            name for name, each in self.models.items() if each.held_out and each.held_out.is_worse
        ]

    @property
    def unjudged(self) -> list[str]:
        return [name for name, each in self.models.items() if each.unjudged]


def compare(old_name: str, new_name: str, models: Sequence[str] = ()) -> ComparisonReport:
    """Each of `models` is a name, or OLD:NEW. Without any, those that both sides have."""
    old, new = read_revision(old_name), read_revision(new_name)
    report = ComparisonReport(f"From {old.name} to {new.name}", {}, [], {})
    for model in models or sorted({*old.models, *new.models}):
        before, _, after = model.partition(":")
        try:
            sides = _parts(old, before, new), _parts(new, after or before, old)
            if not shared_sections(*(side[DEV] for side in sides)):
                raise PclError("The two sides predict different subtasks.")
        except PclError as error:
            if models:
                raise
            report.left_out[model] = str(error)
            continue
        if not _have_the_same_rows(*(side[DEV] for side in sides)):
            raise PclError(
                f"{old.name} and {new.name} scored {model} on different rows or labels of dev, so "
                "their scores cannot be compared."
            )
        if (after or before) == before and _answer_alike(*sides):
            report.not_rerun.append(model)
        else:
            report.models[model] = _compared(*sides, old.name, new.name)
    if not (report.models or report.not_rerun):
        reasons = (f"{model}: {reason}" for model, reason in report.left_out.items())
        raise PclError(
            "\n".join(["No model can be compared. Pair two with --model OLD:NEW.", *reasons])
        )
    return report


def _parts(side: Revision, model: str, other: Revision) -> Parts:
    if model in side.scored:
        return side.scored[model]
    if (table := side.predictions.get(model)) is None:
        raise PclError(f"{side.name} has no {model}, only {', '.join(side.models)}.")
    # Commits from before the labels were kept borrow the other side's.
    if (gold := other.gold if side.gold is None else side.gold) is None:
        raise PclError(f"Neither {side.name} nor {other.name} has {GOLD}. `dvc repro` writes it.")
    if set(table.index) != set(gold.index):
        raise PclError(f"In {side.name}, {model} was scored on other rows than those of {GOLD}.")
    # Its seed is not known, so it has one that no run can have.
    return {DEV: ScoredRows(gold, {-1: table.loc[gold.index]})}


def _have_the_same_rows(old: ScoredRows, new: ScoredRows) -> bool:
    labels = [label for label in LABELS if label in old.gold and label in new.gold]
    return old.gold[labels].sort_index().equals(new.gold[labels].sort_index())


def _answer_alike(old: Parts, new: Parts) -> bool:
    for part in old.keys() & new.keys():
        before, after = (list(side[part].answers.values()) for side in (old, new))
        if len(before) != len(after) or set(before[0]) & {*LABELS} != set(after[0]) & {*LABELS}:
            return False
        shared = before[0].columns.intersection(after[0].columns)
        pairs = zip(before, after, strict=True)
        if not all(was[shared].sort_index().equals(now[shared].sort_index()) for was, now in pairs):
            return False
    return True


def _compared(old: Parts, new: Parts, old_name: str, new_name: str) -> ModelReport:
    unjudged = None
    if lacking := [
        name for name, side in ((old_name, old), (new_name, new)) if HELD_OUT not in side
    ]:
        unjudged = (
            f"{lacking[0]} does not have its held-out rows in {SCORED}/. Run it with today's "
            "pipeline, commit that, and compare against that commit."
        )
    elif not _have_the_same_rows(old[HELD_OUT], new[HELD_OUT]):
        unjudged = (
            "The two sides hold out different rows. Give both the same `validation`, `folds`, "
            "`train_on` and `also_validate`."
        )
    held_out = None if unjudged else compare_rows(old[HELD_OUT], new[HELD_OUT])
    seeds = len(old[DEV].answers), len(new[DEV].answers)
    return ModelReport(held_out, unjudged, compare_rows(old[DEV], new[DEV]), seeds)

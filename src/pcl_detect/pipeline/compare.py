"""`pcl compare`: which results can be set against each other, on which rows, and who wins."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS
from pcl_detect.evaluation.catalogue import SECTIONS
from pcl_detect.evaluation.comparison import (
    Change,
    Ranking,
    compare_pair,
    mean_scores,
    rank,
    shared_metrics,
    shared_rows,
    shared_sections,
)
from pcl_detect.evaluation.scored_rows import DEV, HELD_OUT, KEY, VALIDATION, ScoredRows
from pcl_detect.pipeline.revisions import SCORED, History, Revision
from pcl_detect.pipeline.stored_results import (
    NotComparableError,
    Results,
    differing_params,
    load_results,
)

# By part: each side on the rows that all of them share.
Shared = dict[str, list[ScoredRows]]
# What a metric's name starts with, by the part that it measures.
ROW_NAMES = {HELD_OUT: VALIDATION, DEV: DEV}


@dataclass(frozen=True)
class ModelReview:
    sides: list[Results]
    shared: Shared
    # By full name, such as `validation.pcl.f1`.
    changes: dict[str, Change]
    # The headline's validation metrics, of which the first decides. Empty if none can be judged.
    headline: list[str]


@dataclass(frozen=True)
class Review:
    """One revision, judged against another."""

    old: str
    new: str
    # By key, the old value and the new.
    params: dict[str, list[Any]]
    models: dict[str, ModelReview] = field(default_factory=dict)
    not_rerun: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    # By model, why it passes no gate. Its figures may still be in `models`.
    unjudged: dict[str, str] = field(default_factory=dict)

    @property
    def verdicts(self) -> dict[str, str]:
        """Each by average precision alone, as one test for a model keeps false alarms rare."""
        return {
            name: each.changes[each.headline[0]].test.verdict
            for name, each in self.models.items()
            if name not in self.unjudged
        }


@dataclass(frozen=True)
class ModelRanking:
    """Each list has an item for each run, and the first run is the baseline."""

    runs: list[Results]
    shared: list[ScoredRows]
    metric: str
    ranking: Ranking
    # By full name, the ranked metric first.
    figures: dict[str, list[float]]


@dataclass(frozen=True)
class Sweep:
    rankings: list[ModelRanking]
    # The keys on which the ranked runs differ, by revision and then by key.
    params: dict[str, dict[str, Any]]
    # What was left out or cannot be trusted, in sentences.
    notes: list[str]


def review_change(old: Revision, new: Revision, models: Sequence[str] = ()) -> Review:
    """Judge `new` against `old`. Each of `models` is a name or OLD:NEW, and none means all."""
    if not (chosen := models or new.models):
        raise PclError(f"{new.name} has no results. `dvc repro` writes them.")
    names = [name for model in chosen for name in model.split(":")]
    review = Review(old.name, new.name, differing_params([old, new], names))
    if not models:
        review.dropped.extend(model for model in old.models if model not in new.models)
    for model in chosen:
        try:
            if not models and model not in old.kept_models:
                raise NotComparableError(_advice_on_pairing(review, model, old.models))
            before, _, after = model.partition(":")
            sides = [load_results(old, before, [new]), load_results(new, after or before, [old])]
            _add_model(review, model, sides)
        except NotComparableError as error:
            review.unjudged[model] = str(error)
    return review


def rank_sweep(
    history: History,
    names: Sequence[str],
    with_experiments: bool,
    models: Sequence[str],
    metric: str | None,
) -> Sweep:
    """Rank each model's runs in the named revisions and, if asked, in HEAD and its experiments.

    Models whose names one of `models` joins by colons are ranked together.
    """
    found, notes = {}, []
    if with_experiments:
        found = {each.name: each for each in (history.revision("HEAD"), *history.experiments())}
        if unfinished := history.unfinished_experiments():
            notes.append(f"Still queued or failed, and left out: {', '.join(unfinished)}.")
    revisions = [
        found.get(name) or history.revision(name) for name in dict.fromkeys([*names, *found])
    ]
    known = list(dict.fromkeys(model for revision in revisions for model in revision.models))
    groups = [model.split(":") for model in models or known]
    kept = {model for revision in revisions for model in revision.kept_models}
    if unknown := [name for group in groups for name in group if name not in kept]:
        raise PclError(f"No side trains {unknown[0]}. They train {', '.join(known)}.")
    comparable = [runs for group in groups if len(runs := _runs_of(group, revisions, notes)) > 1]
    if not comparable:
        advice = f" To rank the models together, give --model {':'.join(known)}."
        problem = "No model has two different results to rank." + advice * (len(known) > 1)
        raise PclError("\n".join([problem, *notes]))
    return rank_runs(comparable, metric, notes)


def rank_runs(
    groups: Sequence[list[Results]], metric: str | None, notes: Sequence[str] = ()
) -> Sweep:
    """Rank each group by `metric`, or else by its validation average precision."""
    runs = [run for group in groups for run in group]
    revisions = {run.revision.name: run.revision for run in runs}
    differing = differing_params(list(revisions.values()), [run.model for run in runs])
    # The table names each row's model itself.
    differing.pop("models", None)
    params = {
        name: {key: values[place] for key, values in differing.items()}
        for place, name in enumerate(revisions)
    }
    return Sweep([_rank_group(group, metric) for group in groups], params, list(notes))


def _advice_on_pairing(review: Review, model: str, old_models: list[str]) -> str:
    rivals = review.dropped or old_models or ["OLD"]
    command = ["pcl", "compare", review.old, review.new, "--model", f"{rivals[0]}:{model}"]
    return (
        f"It is not among the `models` of {review.old}. To judge it against one that is, run "
        f"`{shlex.join(command)}`."
    )


def _add_model(review: Review, model: str, sides: list[Results]) -> None:
    old, new = sides
    shared = _share(sides)
    if doubt := old.doubt or new.doubt:
        review.unjudged[model] = doubt
    if old.model == new.model and _answer_alike(sides, shared):
        if new.model not in new.revision.kept_models:
            raise NotComparableError(
                f"It is not among the `models` of {review.new}, so its results there are left over."
            )
        review.not_rerun.append(model)
        return
    if objection := _objection_to_rows(sides, shared):
        review.unjudged[model] = objection
    changes = {
        f"{ROW_NAMES[part]}.{metric}": compare_pair(before, after, metric)
        for part, (before, after) in shared.items()
        for metric in shared_metrics([before, after])
    }
    headline = shared_metrics(shared[HELD_OUT], only_headline=True) if HELD_OUT in shared else []
    names = [f"{VALIDATION}.{metric}" for metric in headline]
    review.models[model] = ModelReview(sides, shared, changes, names)


def _share(sides: Sequence[Results]) -> Shared:
    """Return the parts in which the sides share rows of both classes."""
    dev = [side.parts[DEV] for side in sides]
    if not (sections := shared_sections(dev)):
        raise NotComparableError("The sides predict different subtasks.")
    shared = {
        part: shared_rows([side.parts[part] for side in sides])
        for part in ROW_NAMES
        if all(part in side.parts for side in sides)
    }
    # Without keys, rows are matched by id. An id is trusted only if no row of dev has moved.
    if not all(KEY in rows.gold for rows in dev) and not _is_whole(sides, shared, DEV):
        raise NotComparableError(
            "The sides have different rows or labels of dev, and an earlier release kept only "
            "their ids. Run that side with today's pipeline, and commit it."
        )
    deciding = SECTIONS[sections[0]]
    return {
        part: rows for part, rows in shared.items() if rows[0].gold[deciding].nunique().max() > 1
    }


def _is_whole(sides: Sequence[Results], shared: Shared, part: str) -> bool:
    """Return whether the sides share all their rows of this part."""
    sizes = {len(side.parts[part].gold) for side in sides}
    return part in shared and sizes == {len(shared[part][0].gold)}


def _answer_alike(sides: Sequence[Results], shared: Shared) -> bool:
    for part in sides[0].parts.keys() & sides[1].parts.keys():
        if not _is_whole(sides, shared, part):
            return False
        before, after = (list(rows.answers.values()) for rows in shared[part])
        if len(before) != len(after) or set(before[0]) & {*LABELS} != set(after[0]) & {*LABELS}:
            return False
        columns = before[0].columns.intersection(after[0].columns)
        pairs = zip(before, after, strict=True)
        if not all(was[columns].equals(now[columns]) for was, now in pairs):
            return False
    return True


def _objection_to_rows(sides: Sequence[Results], shared: Shared) -> str | None:
    """Return why the shared validation rows can carry no verdict, or None if they can."""
    if lacking := [side.revision.name for side in sides if HELD_OUT not in side.parts]:
        return (
            f"{lacking[0]} does not have its validation rows in {SCORED}/. Run it with today's "
            "pipeline, and commit it."
        )
    # On a small remnant of the rows, even a large loss would pass for noise.
    fewest = min(len(side.parts[HELD_OUT].gold) for side in sides)
    if HELD_OUT not in shared or 2 * len(shared[HELD_OUT][0].gold) < fewest:
        return (
            "The sides share less than half of their validation rows, or only rows of one class. "
            "Give them the same `corpus`, `validation`, `folds`, `train_on` and `also_validate`."
        )
    return None


def _runs_of(names: list[str], revisions: Sequence[Revision], notes: list[str]) -> list[Results]:
    """Return the runs that can be ranked with the first, and add to `notes` why others cannot."""
    runs: list[Results] = []
    not_rerun: dict[str, list[str]] = {}
    for revision, model in ((each, name) for each in revisions for name in names):
        if model not in revision.kept_models:
            continue
        try:
            run = load_results(revision, model, revisions)
            pair = [runs[0] if runs else run, run]
            if objection := _objection_to_rows(pair, _share(pair)):
                raise NotComparableError(objection)
        except NotComparableError as error:
            notes.append(f"{model} of {revision.name} is left out. {error}")
            continue
        earlier = next((each for each in runs if each.model == model), None)
        if earlier and _answer_alike([earlier, run], _share([earlier, run])):
            same = f"{model} has the same results as in {earlier.revision.name}"
            not_rerun.setdefault(same, []).append(revision.name)
        else:
            runs.append(run)
            notes.extend([run.doubt] if run.doubt else [])
    notes.extend(
        f"{', '.join(where)}: {same}, so it has no row." for same, where in not_rerun.items()
    )
    if len(runs) == 1 and not not_rerun:
        notes.append(
            f"{runs[0].model} is left out. Only {runs[0].revision.name} has results of it."
        )
    return runs


def _rank_group(runs: list[Results], metric: str | None) -> ModelRanking:
    if HELD_OUT not in (shared := _share(runs)):
        raise PclError(f"The runs of {runs[0].model} have too few validation rows in common.")
    rows = shared[HELD_OUT]
    possible = {f"{VALIDATION}.{name}": name for name in shared_metrics(rows)}
    if (metric := metric or next(iter(possible))) not in possible:
        raise PclError(f"--metric: {runs[0].model} can be ranked by {', '.join(possible)}.")
    shown = dict.fromkeys([possible[metric], *shared_metrics(rows, only_headline=True)])
    figures = {f"{VALIDATION}.{name}": mean_scores(rows, name) for name in shown}
    return ModelRanking(runs, rows, metric, rank(rows, possible[metric]), figures)

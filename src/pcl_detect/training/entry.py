"""What an entry's saved runs come to, and what they learnt from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcl_detect.core.params import Params, Trainable
from pcl_detect.detector.lineage import corpora_behind
from pcl_detect.training.fitting.archive import saved_runs
from pcl_detect.training.fitting.entry_runs import EntryRuns
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.outcome import Outcome


@contextmanager
def saved_outcomes(planner: Planner, name: str, archive: Path) -> Iterator[dict[int, Outcome]]:
    """By seed. That of `planner.seed` is the detector's."""
    planned, recipe = EntryRuns.of(planner, name), planner.params.model[name]
    with saved_runs(archive, planned.experiments) as runs:
        yield {seed: Outcome.of(recipe, each, runs) for seed, each in planned.by_seed.items()}


def trained_on(params: Params, name: str) -> list[str]:
    """The corpora that this entry learns from, and those that its encoder learnt from."""
    names: list[str] = []
    for recipe in (params.model[entry] for entry in params.members_of(name)):
        assert isinstance(recipe, Trainable)
        names += [recipe.train_on or params.corpus.source, *recipe.also_train]
        names += corpora_behind(recipe.encoder)
    return list(dict.fromkeys(names))

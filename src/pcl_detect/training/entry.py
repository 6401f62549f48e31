"""What an entry's saved runs come to, and what they learnt from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcl_detect.core.params import Params, Trainable
from pcl_detect.detector.lineage import corpora_behind
from pcl_detect.training.fitting.archive import saved_runs
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.outcome import Outcome


@contextmanager
def saved_outcome(planner: Planner, name: str, archive: Path) -> Iterator[Outcome]:
    experiments = planner.members(name)
    with saved_runs(archive, experiments) as runs:
        yield Outcome.of(planner.params.model[name], experiments, runs)


def trained_on(params: Params, name: str) -> list[str]:
    """The corpora that this entry learns from, and those that its encoder learnt from."""
    names: list[str] = []
    for recipe in (params.model[entry] for entry in params.members_of(name)):
        assert isinstance(recipe, Trainable)
        names += [recipe.train_on or params.corpus.source, *recipe.also_train]
        names += corpora_behind(recipe.encoder)
    return list(dict.fromkeys(names))

"""All that the pipeline fits for an entry: its members' runs, once for each seed."""

from dataclasses import dataclass
from typing import Self

from pcl_detect.training.fitting.entry_settings import seed_picks_rows
from pcl_detect.training.fitting.experiment import Experiment
from pcl_detect.training.fitting.plan import Planner


@dataclass(frozen=True)
class EntryRuns:
    # By seed, and then by the name of the run.
    by_seed: dict[int, dict[str, Experiment]]
    seeds_share_features: bool

    @classmethod
    def of(cls, planner: Planner, name: str) -> Self:
        by_seed = {each.seed: each.members(name) for each in planner.for_each_seed(name)}
        return cls(by_seed, not seed_picks_rows(planner.params, name))

    @property
    def experiments(self) -> dict[str, Experiment]:
        return {run: each for runs in self.by_seed.values() for run, each in runs.items()}

    @property
    def feature_owners(self) -> dict[str, str]:
        """For each run, the run whose features it reads."""
        first = next(iter(self.by_seed.values()))
        return {
            run: original if self.seeds_share_features else run
            for runs in self.by_seed.values()
            for run, original in zip(runs, first, strict=True)
        }

"""The noise in a change of score that comes from the training seeds as well as from the rows."""

from collections.abc import Mapping

import numpy as np
from scipy.special import stdtrit

from pcl_detect.evaluation.measures import Counts

# By seed: a measure on the rows as they are, followed by its value on each resample of them.
BySeed = Mapping[int, Counts]


def change_and_draws(old: BySeed, new: BySeed) -> tuple[float, Counts]:
    """The change in the mean over the seeds, and what it might be with other rows and seeds.

    A few seeds are too few to resample, so their mean's error is drawn from Student's t.
    """
    gaps = np.mean(list(new.values()), axis=0) - np.mean(list(old.values()), axis=0)
    change, of_rows = float(gaps[0]), gaps[1:]
    if len(old) == len(new) == 1:
        return change, of_rows
    # Runs of one seed start alike and see the same batches, so they are taken in pairs.
    groups = [list(old.values()), list(new.values())]
    if old.keys() == new.keys():
        groups = [[new[seed] - old[seed] for seed in old]]
    deviations = np.concatenate([runs - np.mean(runs, axis=0) for runs in map(np.array, groups)])
    freedom = len(deviations) - len(groups)
    scale = sum(1 / len(runs) for runs in groups) / freedom
    error = np.sqrt(scale * np.sum(deviations[:, 0] ** 2))
    # Seeds also differ by the rows that each happens to get right, which resampling holds too.
    counted_twice = scale * deviations[:, 1:].var(axis=1).sum()
    kept = np.sqrt(max(0.0, 1 - counted_twice / (of_rows.var() or 1)))
    return change, change + kept * (of_rows - change) + error * _student(freedom, len(of_rows))


def _student(freedom: int, count: int) -> Counts:
    """Evenly spaced quantiles, as its tails are too long to draw. The resamples are random."""
    return np.asarray(stdtrit(freedom, (np.arange(count) + 0.5) / count))

"""`python -m benchmarks.prevalence [simulation] [memory]` rewrites benchmarks/prevalence.json.

It needs only the committed dev predictions: no corpus and no detector.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from pcl_detect.errors import PclError, exit_on_error
from pcl_detect.files import read_json, write_json
from pcl_detect.prevalence.design import draw
from pcl_detect.prevalence.estimate import Labelled, estimate

Results = dict[str, Any]

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/prevalence.json"
PREDICTIONS = ROOT / "metrics/predictions/roberta.csv"
GOLD = ROOT / "metrics/gold.csv"

# At the smallest share, most samples hold one positive or none.
SHARES = (0.005, 0.02, 0.1, 0.25)
ROWS, LABELS, TRIALS = 10_000, 150, 4000
MEMORY_ROWS = 1_000_000


def dev() -> pd.DataFrame:
    gold = pd.read_csv(GOLD, index_col="id")["pcl"].rename("label")
    return pd.read_csv(PREDICTIONS, index_col="id").join(gold, validate="1:1")


def simulate(rows: pd.DataFrame, share: float, trials: int = TRIALS) -> Results:
    """Each trial draws an archive from `rows`, in which a row is PCL with the chance `share`."""
    random = np.random.default_rng(0)
    scores, labels = rows["pcl_score"].to_numpy(), rows["label"].to_numpy(float)
    positives, negatives = np.flatnonzero(labels), np.flatnonzero(labels == 0)
    outcomes = []
    for _ in range(trials):
        count = random.binomial(ROWS, share)
        archive = np.r_[random.choice(positives, count), random.choice(negatives, ROWS - count)]
        # Shuffled, or the order of equal scores would tell the labels.
        random.shuffle(archive)
        places, chances = draw(scores[archive], LABELS, random)
        drawn = labels[archive[places]]
        found = estimate(scores[archive], Labelled(places, drawn, chances))
        outcomes.append((found.share, found.low, found.high, drawn.sum(), count / ROWS))
    estimates, low, high, positives_drawn, in_archive = np.array(outcomes).T
    covered = (low <= share) & (share <= high)
    empty = positives_drawn == 0
    # The count of positives among random rows is binomial, so their error needs no trials.
    random_error = np.sqrt(share * (1 - share) / LABELS)
    counts, times = np.unique(random.binomial(LABELS, share, trials), return_counts=True)
    random_widths = [np.ptp(binomtest(count, LABELS).proportion_ci()) for count in counts]
    flag_rates = rows.groupby("label")["pcl"].mean()
    results = {
        "flag_rate": share * flag_rates[1] + (1 - share) * flag_rates[0],
        "mean_estimate": estimates.mean(),
        "coverage": covered.mean(),
        "coverage_of_archive_share": ((low <= in_archive) & (in_archive <= high)).mean(),
        "coverage_with_no_positive": covered[empty].mean() if empty.any() else None,
        "error_vs_random_rows": np.sqrt(np.mean((estimates - share) ** 2)) / random_error,
        "width": np.mean(high - low),
        "width_of_random_rows": np.average(random_widths, weights=times),
    }
    rounded = {name: v if v is None else round(float(v), 4) for name, v in results.items()}
    return {"trials_with_no_positive": int(empty.sum()), **rounded}


def simulation() -> Results:
    rows = dev()
    shares = {str(share): simulate(rows, share) for share in SHARES}
    return {"rows": ROWS, "labels": LABELS, "trials": TRIALS, "shares": shares}


def memory() -> Results:
    """Both commands on dev's predictions, with made-up texts, articles and outlets."""
    # It imports torch, which the simulation has no use for.
    from benchmarks.common import measure_process

    rows = dev().sample(MEMORY_ROWS, replace=True, random_state=0, ignore_index=True)
    numbers = rows.index.to_series()
    rows = rows.rename(columns={"label": "truth"}).assign(
        outlet=numbers // 10 % 8, article=numbers // 10, text=numbers.astype(str) + " words" * 45
    )
    pcl = [sys.executable, "-m", "pcl_detect"]
    with tempfile.TemporaryDirectory() as scratch:
        folder, scored = Path(scratch), ["scored.csv", "--by", "outlet"]
        rows.to_csv(folder / "scored.csv", index=False)
        sample = measure_process([*pcl, "sample", *scored, "-o", "todo.csv"], folder)
        todo = pd.read_csv(folder / "todo.csv")
        todo.assign(label=todo["truth"]).to_csv(folder / "done.csv", index=False)
        options = ["--labels", "done.csv", "--group", "article", "--plot", "shares.png"]
        prevalence = measure_process([*pcl, "prevalence", *scored, *options], folder)
        size = round((folder / "scored.csv").stat().st_size / 1e6)
    peaks = {"sample_mb": sample["peak_mb"], "prevalence_mb": prevalence["peak_mb"]}
    return {"rows": MEMORY_ROWS, "file_mb": size, **peaks}


def main(names: list[str]) -> None:
    parts = {"simulation": simulation, "memory": memory}
    if unknown := set(names) - set(parts):
        raise PclError(f"{min(unknown)!r} is not one of {', '.join(parts)}.")
    for name in names:
        print(f"Measuring {name}")
        measured = parts[name]()
        write_json(RESULTS, (read_json(RESULTS) if RESULTS.exists() else {}) | {name: measured})
    print(f"Wrote {RESULTS.relative_to(ROOT)}. Copy its figures into docs/prevalence.md.")


if __name__ == "__main__":
    with exit_on_error():
        main(sys.argv[1:] or ["simulation"])

"""`python -m benchmarks.prevalence [simulation] [memory]` rewrites benchmarks/prevalence.json.

It needs only the committed dev predictions: no corpus and no detector.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import binom

from pcl_detect.core.errors import PclError, exit_on_error
from pcl_detect.core.files import read_json, write_json
from pcl_detect.prevalence.design import Floats, Places, draw
from pcl_detect.prevalence.estimate import Estimate, Labelled, estimate

Results = dict[str, Any]

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/prevalence.json"
PREDICTIONS = ROOT / "metrics/predictions/roberta.csv"
GOLD = ROOT / "metrics/gold.csv"

# At the smallest share, most samples hold one positive or none.
SHARES = (0.005, 0.02, 0.1, 0.25)
ROWS, LABELS, TRIALS = 10_000, 150, 2000
# An archive repeats dev's few rows. Without this noise on each logit, a score would nearly fix its
# label, and drawing evenly along the scores would look better than it is.
JITTER = 0.2
# Of the archives in which paragraphs go with their article: its length, and their correlation.
ARTICLE_ROWS, CORRELATION = 20, 0.2
MEMORY_ROWS = 1_000_000


def dev() -> pd.DataFrame:
    gold = pd.read_csv(GOLD, index_col="id")["pcl"].rename("label")
    return pd.read_csv(PREDICTIONS, index_col="id").join(gold, validate="1:1")


def _archive(
    rows: pd.DataFrame, chances: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The labels and scores of an archive in which each row is PCL with its own chance."""
    labels, scores = random.random(ROWS) < chances, np.empty(ROWS)
    for label in (False, True):
        pool = rows["pcl_score"].to_numpy()[rows["label"].to_numpy() == label]
        scores[labels == label] = random.choice(pool, np.sum(labels == label))
    return labels.astype(float), expit(logit(scores) + random.normal(0, JITTER, ROWS))


def _sample(labels: Floats, scores: Floats, random: np.random.Generator) -> Labelled:
    places, chances = draw(scores, LABELS, random)
    return Labelled(places, labels[places], chances)


def _covered(estimates: list[Estimate], share: float) -> Floats:
    return np.array([found.low <= share <= found.high for found in estimates], float)


def _width(estimates: list[Estimate]) -> float:
    return float(np.mean([found.high - found.low for found in estimates]))


def _rounded(results: Results) -> Results:
    return {name: v if v is None else round(float(v), 4) for name, v in results.items()}


def simulate(rows: pd.DataFrame, share: float, trials: int = TRIALS) -> Results:
    """Each trial draws an archive from `rows`, in which a row is PCL with the chance `share`."""
    random, estimates, empty = np.random.default_rng(0), [], np.zeros(trials, bool)
    for trial in range(trials):
        labels, scores = _archive(rows, np.full(ROWS, share), random)
        estimates.append(estimate(scores, sample := _sample(labels, scores, random)))
        empty[trial] = not sample.labels.any()
    shares, covered = np.array([found.share for found in estimates]), _covered(estimates, share)
    # The count of positives among random rows is binomial, so their error needs no trials.
    random_error = np.sqrt(share * (1 - share) / LABELS)
    blind_widths = [found.high - found.low for found in _blind_estimates()]
    flag_rates = rows.groupby("label")["pcl"].mean()
    results = {
        "flag_rate": share * flag_rates[1] + (1 - share) * flag_rates[0],
        "mean_estimate": shares.mean(),
        "coverage": covered.mean(),
        "coverage_with_no_positive": covered[empty].mean() if empty.any() else None,
        "error_vs_random_rows": np.sqrt(np.mean((shares - share) ** 2)) / random_error,
        "width": _width(estimates),
        "width_of_random_rows": _count_chances(share) @ blind_widths,
    }
    return {"trials_with_no_positive": int(empty.sum()), **_rounded(results)}


def simulate_articles(rows: pd.DataFrame, share: float, trials: int = TRIALS) -> Results:
    """As `simulate`, but each article has a share of its own, as `--group` allows for."""
    random, grouped, ungrouped = np.random.default_rng(0), [], []
    articles: Places = np.arange(ROWS) // ARTICLE_ROWS
    evenness = 1 / CORRELATION - 1
    for _ in range(trials):
        shares = random.beta(share * evenness, (1 - share) * evenness, articles[-1] + 1)
        labels, scores = _archive(rows, shares[articles], random)
        grouped.append(estimate(scores, sample := _sample(labels, scores, random), articles))
        ungrouped.append(estimate(scores, sample))
    results = {
        "coverage_with_group": _covered(grouped, share).mean(),
        "coverage_without_group": _covered(ungrouped, share).mean(),
        "width_with_group": _width(grouped),
    }
    return _rounded(results)


@cache
def _blind_estimates() -> list[Estimate]:
    """From scores that tell nothing, for each count of positives among the labels."""
    scores, places, chances = np.zeros(ROWS), np.arange(LABELS), np.full(LABELS, LABELS / ROWS)
    samples = (Labelled(places, (places < n).astype(float), chances) for n in range(LABELS + 1))
    return [estimate(scores, sample) for sample in samples]


def _count_chances(share: float) -> Floats:
    return np.asarray(binom.pmf(np.arange(LABELS + 1), LABELS, share))


def blind_coverage() -> Results:
    """Exact, at every share from 0.1% to 50% in steps of 0.05%."""
    shares = np.arange(2, 1001) / 2000
    coverage = [_count_chances(share) @ _covered(_blind_estimates(), share) for share in shares]
    return _rounded({"mean": np.mean(coverage), "lowest": min(coverage)})


def simulation() -> Results:
    rows = dev()
    shares = {str(s): simulate(rows, s) | simulate_articles(rows, s) for s in SHARES}
    sizes = {"rows": ROWS, "labels": LABELS, "trials": TRIALS}
    return sizes | {"shares": shares, "blind_coverage": blind_coverage()}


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

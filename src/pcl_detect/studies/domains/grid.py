"""Running the classical models and the baselines through every setup."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from pcl_detect.studies.domains.classical import CHOSEN, RULE, Bench
from pcl_detect.studies.domains.plan import Setup, setups_of
from pcl_detect.studies.domains.rows import Sampler, UnavailableError
from pcl_detect.studies.domains.scores import score_cell
from pcl_detect.studies.domains.settings import Search
from pcl_detect.studies.remembered import Logits, remembered

_UNAVAILABLE = ["train", "test", "ratio", "shots", "reason"]


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    predictions: pd.DataFrame
    unavailable: pd.DataFrame


def run_grid(sampler: Sampler, memory: Path) -> Grid:
    cells, predictions, unavailable = [], [], []
    for setup in tqdm(setups_of(sampler.study), "Training", unit="setup"):
        try:
            bench = Bench(sampler.rows(setup), sampler.study)
        except UnavailableError as reason:
            unavailable += [
                (setup.train, test, setup.ratio, setup.shots, str(reason)) for test in setup.tests
            ]
            continue
        for model, (key, logits, chosen) in _trained(bench, setup, memory).items():
            # The rule reads replies, which only its own view has.
            for test in (setup.train,) if model == RULE else setup.tests:
                row, scores = score_cell(model, setup, test, bench.rows, logits, key)
                cells.append(row | {CHOSEN: chosen})
                predictions.append(scores)
    return Grid(
        pd.DataFrame(cells), pd.concat(predictions), pd.DataFrame(unavailable, columns=_UNAVAILABLE)
    )


def _trained(bench: Bench, setup: Setup, memory: Path) -> dict[str, tuple[str, Logits, str]]:
    """By model: its hash, its raw scores, and what cross-validation chose."""

    def searched(search: Search) -> tuple[str, Logits, str]:
        key = bench.key(search)
        logits = remembered(memory, key, lambda _: bench.train(search))
        return key, logits, f"{search.key}={logits[CHOSEN].item():g}"

    baselines = bench.baselines(has_replies=setup.train == "post_reply")
    trained = {name: searched(search) for name, search in bench.study.classical.items()}
    return trained | {name: (bench.key(None), logits, "") for name, logits in baselines.items()}

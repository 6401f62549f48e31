"""Taking some models through some setups, and keeping what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import pandas as pd
from tqdm import tqdm

from pcl_detect.files import whole_folder
from pcl_detect.studies.domains.plan import Setup
from pcl_detect.studies.domains.rows import Rows, UnavailableError
from pcl_detect.studies.domains.scores import score_cell
from pcl_detect.studies.remembered import Logits

# By model: its hash, its raw scores, and what was chosen for it.
Models = dict[str, tuple[str, Logits, str]]

_UNAVAILABLE = ["train", "test", "ratio", "shots", "reason"]


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    predictions: pd.DataFrame
    unavailable: pd.DataFrame

    def save(self, target: Path) -> None:
        with whole_folder(target) as folder:
            for name, table in vars(self).items():
                table.to_parquet(folder / f"{name}.parquet", index=False)

    @classmethod
    def load(cls, folders: Sequence[Path]) -> Self:
        """The runs in these folders, as one."""
        cells, predictions, unavailable = (
            pd.concat(
                [pd.read_parquet(folder / f"{field.name}.parquet") for folder in folders],
                ignore_index=True,
            )
            for field in fields(cls)
        )
        return cls(cells, predictions, unavailable.drop_duplicates())


def run_setups(
    setups: Sequence[Setup],
    rows_of: Callable[[Setup], Rows],
    train: Callable[[Setup, Rows], Models],
) -> Grid:
    """A model gets a cell for each test set that it scored."""
    cells, predictions, unavailable = [], [], []
    for setup in tqdm(setups, "Training", unit="setup"):
        try:
            rows = rows_of(setup)
        except UnavailableError as reason:
            unavailable += [
                (setup.train, test, setup.ratio, setup.shots, str(reason)) for test in setup.tests
            ]
            continue
        for model, (key, logits, chosen) in train(setup, rows).items():
            for test in (test for test in setup.tests if test in logits):
                row, scores = score_cell(model, setup, test, rows, logits, key)
                cells.append(row | {"chosen": chosen})
                predictions.append(scores)
    return Grid(
        pd.DataFrame(cells), pd.concat(predictions), pd.DataFrame(unavailable, columns=_UNAVAILABLE)
    )

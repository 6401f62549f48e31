"""Result tables, written so that equal results give equal bytes."""

from pathlib import Path

import pandas as pd

from pcl_detect.core.files import whole


def write_results(path: Path, table: pd.DataFrame) -> None:
    with whole(path) as draft:
        table.to_csv(draft, index=False, float_format="%.6g", lineterminator="\n")

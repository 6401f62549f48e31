"""One model's curves and pictures."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pcl_detect.core.labels import PCL, score_column
from pcl_detect.evaluation import curves, figures
from pcl_detect.evaluation.figures import Details, figure
from pcl_detect.evaluation.results import write_results


def draw_report(
    folder: Path,
    name: str,
    dev: pd.DataFrame,
    predictions: pd.DataFrame,
    details: Details,
    losses: Sequence[float],
) -> dict[str, pd.DataFrame]:
    """Draw into `folder`, and return the curves of PCL (or else of all categories pooled)."""
    labels = details["labels"]

    def pooled(names: Sequence[str]) -> tuple[list[int], list[float]]:
        scores = predictions[[score_column(label) for label in names]]
        return dev[list(names)].to_numpy().ravel().tolist(), scores.to_numpy().ravel().tolist()

    main = pooled([PCL] if PCL in labels else list(labels))
    tables = {
        "precision_recall": curves.precision_recall(*main),
        "calibration": curves.calibration(*main),
    }
    where = f"{name} on dev" + (" of the sample" if details["corpus"] == "sample" else "")

    with figure(folder / "precision_recall.png", f"Precision and recall: {where}", (9, 5)) as c:
        each = {label: curves.precision_recall(*pooled([label])) for label in labels}
        figures.precision_recall(c, each, labels)
    with figure(folder / "confusion.png", f"Confusion matrices: {where}", (10, 5.5)) as c:
        figures.confusion(c, labels)
    with figure(folder / "f1_by_category.png", f"F1 by label: {where}") as c:
        figures.f1_by_label(c, labels)
    with figure(folder / "calibration.png", f"Calibration: {where}", (5.5, 5)) as c:
        figures.calibration(c, tables["calibration"])
    if details["keywords"]:
        with figure(folder / "f1_by_keyword.png", f"F1 by keyword: {where}") as c:
            figures.f1_by_keyword(c, details["keywords"])
    if losses:
        # Beside the pictures, as DVC charts every table there, and some models have no loss.
        write_results(folder / "loss.csv", loss := curves.loss(losses))
        with figure(folder / "loss.png", f"Training loss: {name}") as c:
            figures.loss(c, loss)
    return tables

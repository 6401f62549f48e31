"""The shipped detectors: accuracy against speed, and what exporting does to their scores."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, detector_folder, exported
from benchmarks.prediction import predicting, rows_per_second
from pcl_detect import Detector
from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.figures import figure
from pcl_detect.evaluation.measures import average_precision
from pcl_detect.files import read_json
from pcl_detect.labels import PCL, score_column
from stages.common import CORPUS, METRICS, SPLIT

SHIPPED = ("svm", "fast", "roberta", "general", "best")
EXPORTED = ("fast", "roberta")
ROWS, FLOAT32_ROWS = 128, 256
PLOT = Path("docs/detectors.png")


def measure() -> Results:
    sides = {name: predicting(Detector.load(detector_folder(name))) for name in SHIPPED}
    for name in EXPORTED:
        with exported(name) as folder:
            sides[f"{name}, int8"] = predicting(Detector.load(folder))
    speeds = rows_per_second(sides, ROWS)
    plot(speeds)
    return {"detectors": {"rows": ROWS, "rows_per_second": speeds}}


def plot(speeds: dict[str, float]) -> None:
    with figure(PLOT, "Accuracy against speed", (7, 3.8)) as canvas:
        axes = canvas.add_subplot(xscale="log", xlabel="Paragraphs a second on a CPU")
        axes.set_ylabel("Dev F1, with its 95% interval")
        for name in SHIPPED:
            f1 = read_json(METRICS / f"{name}.json")[PCL]["f1"]
            low, high = read_json(METRICS / "details" / f"{name}.json")["intervals"][PCL]["f1"]
            point = axes.errorbar(speeds[name], f1, [[f1 - low], [high - f1]], fmt="o", label=name)
            if faster := speeds.get(f"{name}, int8"):
                colour = point[0].get_color()
                axes.plot([speeds[name], faster], [f1, f1], ":>", markevery=[1], color=colour)
        axes.plot([], [], ":>", color="grey", label="its speed, exported in int8")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left", ncols=2)


def measure_rounding() -> Results:
    """On validation, against the detector's own folder."""
    rows, results = Parts.load(CORPUS, SPLIT).validation, {}
    gold, once = rows[PCL].to_numpy(bool), np.ones(len(rows))
    for name in EXPORTED:
        original = _scores(detector_folder(name), rows)
        with exported(name, int8=False) as exact, exported(name) as rounded:
            gaps = _scores(exact, rows.head(FLOAT32_ROWS)) - original.head(FLOAT32_ROWS)
            sides = {"original": original, "int8": _scores(rounded, rows)}
        results[name] = {"float32_largest_gap": float(f"{gaps.abs().max().max():.1e}")} | {
            side: round(
                float(average_precision(gold, scores[score_column(PCL)].to_numpy(), once)), 4
            )
            for side, scores in sides.items()
        }
    return {"rounding": results}


def _scores(folder: Path, rows: pd.DataFrame) -> pd.DataFrame:
    predictions = Detector.load(folder).predict(rows["text"], rows["context"])
    return predictions.filter(like="_score").fillna(0)

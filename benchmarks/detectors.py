"""The shipped detectors: accuracy against speed, and what exporting does to their scores."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, detector_folder, export_of
from benchmarks.prediction import EXPORTED, predicting, rows_per_second
from benchmarks.stand_ins import stand_ins
from pcl_detect import Detector
from pcl_detect.core.files import read_json
from pcl_detect.core.labels import PCL, score_column
from pcl_detect.corpora.split import Parts
from pcl_detect.detector.names import STARTER, locate
from pcl_detect.evaluation.figures import figure
from pcl_detect.evaluation.measures import average_precision
from stages.common import CORPUS, METRICS, MODELS, SPLIT

NAMES = ("svm", "fast", STARTER, "phrases", "roberta", "general", "best")
HOURS_TO_TRAIN = ("general", "best")
ROWS, FLOAT32_ROWS = 128, 256
PLOT = Path("docs/detectors.png")


def measure() -> Results:
    with stand_ins([name for name in HOURS_TO_TRAIN if not (MODELS / name).exists()]) as folders:
        folders[STARTER] = locate(STARTER)
        folders = {name: folders.get(name) or detector_folder(name) for name in NAMES}
        folders |= {f"{name}, int8": export_of(name) for name in EXPORTED}
        sides = {name: predicting(Detector.load(folder)) for name, folder in folders.items()}
        speeds = rows_per_second(sides, ROWS)
    plot(speeds)
    return {"detectors": {"rows": ROWS, "rows_per_second": speeds}}


def plot(speeds: dict[str, float]) -> None:
    with figure(PLOT, "Accuracy against speed", (7, 3.8)) as canvas:
        axes = canvas.add_subplot(xscale="log", xlabel="Paragraphs a second on a CPU")
        axes.set_ylabel("Dev F1, with its 95% interval")
        for name in filter(speeds.get, NAMES):
            details = read_json(METRICS / "details" / f"{name}.json")
            f1, (low, high) = details["labels"][PCL]["f1"], details["intervals"][PCL]["f1"]
            point = axes.errorbar(speeds[name], f1, [[f1 - low], [high - f1]], fmt="o", label=name)
            if faster := speeds.get(f"{name}, int8"):
                colour = point[0].get_color()
                axes.plot([speeds[name], faster], [f1, f1], ":>", markevery=[1], color=colour)
        axes.plot([], [], ":>", color="grey", label="its speed, exported in int8")
        axes.grid(alpha=0.3)
        axes.legend(loc="upper right", fontsize="small")


def measure_rounding() -> Results:
    """On validation, against the detector's own folder."""
    rows, results = Parts.load(pd.read_parquet(CORPUS), SPLIT).validation, {}
    gold, once = rows[PCL].to_numpy(bool), np.ones(len(rows))
    for name in EXPORTED:
        original = _scores(detector_folder(name), rows)
        exact = _scores(export_of(name, int8=False), rows.head(FLOAT32_ROWS))
        gaps = exact - original.head(FLOAT32_ROWS)
        sides = {"original": original, "int8": _scores(export_of(name), rows)}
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

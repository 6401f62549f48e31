"""Using a detector: speed against transformers.pipeline, and memory."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import transformers

from benchmarks.common import (
    Clock,
    Results,
    detector_folder,
    draw,
    export_of,
    measure_process,
    recipe_named,
)
from pcl_detect import Detector
from pcl_detect.features.devices import pick_device
from stages.common import MODELS

Work = Callable[[pd.DataFrame], object]

ROWS, ROWS_PER_ROUND = 256, 64
EXPORTED = ("roberta", "phrases", "fast")
STREAMED_ROWS = (25_000, 250_000)
PCL_COMMAND = Path(sys.executable).with_name("pcl")


def predicting(detector: Detector) -> Work:
    return lambda rows: detector.predict(rows["text"], rows["context"])


def _stock_pipeline(folder: Path) -> Work:
    stock: Any = transformers.pipeline(
        "text-classification", str(folder), device=pick_device(), top_k=None
    )
    limit = recipe_named(folder.name).encoder.max_tokens

    def work(rows: pd.DataFrame) -> None:
        pairs = [{"text": row.context, "text_pair": row.text} for row in rows.itertuples()]
        stock(pairs, batch_size=16, truncation=True, max_length=limit)

    return work


def rows_per_second(sides: dict[str, Work], count: int = ROWS) -> dict[str, float]:
    """Every side gets the same rows, and they take turns."""
    rows, clocks = draw(count), {name: Clock() for name in sides}
    for work in sides.values():
        work(rows.head(4))
    for _, part in rows.groupby(rows.index // ROWS_PER_ROUND):
        for name, work in sides.items():
            with clocks[name].running():
                work(part)
    return {name: round(count / clock.seconds, 1) for name, clock in clocks.items()}


def measure_speed() -> Results:
    roberta = detector_folder("roberta")
    folders = {"roberta": roberta, "fast_int8": export_of("fast")}
    sides = {name: predicting(Detector.load(folder)) for name, folder in folders.items()}
    speeds = rows_per_second(sides | {"pipeline": _stock_pipeline(roberta)})
    return {
        "predict_vs_pipeline": round(speeds["roberta"] / speeds["pipeline"], 2),
        "fast_vs_pipeline": round(speeds["fast_int8"] / speeds["pipeline"], 1),
        "prediction": {"rows": ROWS, "rows_per_second": speeds},
    }


def measure_streaming() -> Results:
    block, results = draw(10_000)[["id", "text"]], {}
    for count in STREAMED_ROWS:
        with tempfile.TemporaryDirectory() as scratch:
            pd.concat([block] * (count // len(block))).to_csv(Path(scratch, "in.csv"), index=False)
            options = ["--model", str((MODELS / "svm").resolve()), "-o", "out.csv"]
            results[str(count)] = measure_process(
                [PCL_COMMAND, "predict", "in.csv", *options], Path(scratch)
            )
    return {"streaming": results}

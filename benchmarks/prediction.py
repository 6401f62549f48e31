"""Using a detector: speed against transformers.pipeline, start-up time and memory."""

import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Any

import pandas as pd
import transformers

from benchmarks.common import Clock, Results, draw, measure_process, recipe_named
from pcl_detect import Detector
from pcl_detect.devices import pick_device
from pcl_detect.features.hub import load_tokenizer
from pcl_detect.labels import LABELS
from pcl_detect.models.calibration import Calibration
from pcl_detect.models.network import Network
from pcl_detect.models.store import Manifest
from pcl_detect.models.transformer import InputSettings, TransformerScorer
from stages.common import MODELS

ROWS, ROWS_PER_ROUND = 512, 64
STREAMED_ROWS = (100_000, 1_000_000)
PCL_COMMAND = Path(sys.executable).with_name("pcl")


def untrained_scorer() -> TransformerScorer:
    """RoBERTa with an untrained head, which costs the same as a trained one."""
    recipe = recipe_named("roberta")
    encoder, network = recipe.encoder, Network.pretrained(recipe, LABELS, seed=0)
    network.model.to(pick_device())
    tokenizer = load_tokenizer(encoder.name, encoder.revision)
    return TransformerScorer(network, tokenizer, InputSettings(**encoder.model_dump()), None)


def detector_of(scorer: TransformerScorer) -> Detector:
    unfitted = dict.fromkeys(LABELS, Calibration(slope=1, intercept=0, threshold=0.5))
    manifest = Manifest(kind="transformer", trained_on="nothing", keywords=[], labels=unfitted)
    return Detector(manifest, scorer)


def measure_speed() -> Results:
    scorer = untrained_scorer()
    detector, model = detector_of(scorer), scorer.network.model
    stock: Any = transformers.pipeline(
        "text-classification", model, tokenizer=scorer.tokenizer, device=pick_device(), top_k=None
    )
    rows, ours, theirs = draw(ROWS), Clock(), Clock()
    for _, part in rows.groupby(rows.index // ROWS_PER_ROUND):
        pairs = [{"text": row.context, "text_pair": row.text} for row in part.itertuples()]
        with ours.running():
            detector.predict(part["text"], part["context"])
        with theirs.running():
            stock(pairs, batch_size=16, truncation=True, max_length=scorer.settings.max_tokens)
    helps = timeit.repeat(lambda: subprocess.check_output([PCL_COMMAND, "--help"]), number=1)
    return {
        "predict_vs_pipeline": round(theirs.seconds / ours.seconds, 2),
        "prediction": {
            "rows": ROWS,
            "our_rows_per_second": round(ROWS / ours.seconds, 1),
            "their_rows_per_second": round(ROWS / theirs.seconds, 1),
            "help_seconds": round(statistics.median(helps), 2),
        },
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

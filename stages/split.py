"""Divide the corpus, keep dev's labels for `pcl compare`, and draw what a class's size weighs."""

import pandas as pd

from pcl_detect.core.errors import warn
from pcl_detect.core.files import write_json
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Params
from pcl_detect.corpora.leaks import leaks_of
from pcl_detect.corpora.split import split_corpus
from pcl_detect.evaluation import figures
from pcl_detect.evaluation.gold import gold_table
from pcl_detect.evaluation.results import write_results
from stages.common import CORPUS, METRICS, PLOTS, SPLIT, run


def split(params: Params) -> None:
    parts = split_corpus(
        pd.read_parquet(CORPUS),
        share=params.validation.share,
        split_seed=params.validation.seed,
        ratio=params.ratio,
        seed=params.seeds[0],
    )
    for name, rows in vars(parts).items():
        print(f"{name}: {len(rows)} rows, {rows[PCL].sum()} of them PCL")
    for leak in leaks_of(parts):
        warn(leak)
    write_json(SPLIT, parts.positions())
    write_results(METRICS / "gold.csv", gold_table(parts.dev))
    with figures.figure(PLOTS / "weight_curves.png", "Class weights before scaling") as canvas:
        figures.weight_curves(canvas, params.beta)


if __name__ == "__main__":
    run(split)

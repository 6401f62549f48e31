"""Encoding and fitting on the corpus and on ten copies of it."""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from benchmarks.common import Results, measure_process, recipe_named
from pcl_detect.corpora.schema import write_corpus
from pcl_detect.pipeline.init import init
from stages.common import CORPUS, PARAMS, STORE


def measure() -> Results:
    return {"growth": {str(copies): _run(copies) for copies in (1, 10)}}


def _run(copies: int) -> Results:
    corpus = pd.read_parquet(CORPUS)
    corpus = pd.concat([corpus.assign(group=corpus["group"] + f"-{n}") for n in range(copies)])
    with tempfile.TemporaryDirectory() as scratch:
        init(project := Path(scratch), ["minilm"])
        params = YAML().load(project / PARAMS)
        params["model"]["minilm"] = recipe_named("minilm", frozen_layers=1, epochs=1).model_dump()
        YAML().dump(params, project / PARAMS)
        write_corpus(corpus, project / CORPUS)

        def stage(name: str, *arguments: str) -> Results:
            return measure_process([sys.executable, "-m", f"stages.{name}", *arguments], project)

        stage("split")
        stage("features", "minilm")
        # The first fit encodes too, and the second finds the states.
        results = {"encode": stage("fit", "minilm"), "train": stage("fit", "minilm")}
        stored = sum(path.stat().st_size for path in (project / STORE).glob("trunks/*/*"))
    return {"rows": len(corpus), "states_mb": round(stored / 1e6), **results}

"""Encoding and fitting on the corpus and on ten copies of it."""

import pandas as pd

from benchmarks.common import Results, recipe_named
from benchmarks.scratch_project import run_stage, scratch_project
from stages.common import CORPUS, STORE


def measure() -> Results:
    return {"growth": {str(copies): _run(copies) for copies in (1, 10)}}


def _run(copies: int) -> Results:
    corpus = pd.read_parquet(CORPUS)
    corpus = pd.concat([corpus.assign(group=corpus["group"] + f"-{n}") for n in range(copies)])
    recipe = recipe_named("minilm", frozen_layers=1, epochs=1)
    with scratch_project(corpus, ["minilm"], {"minilm": recipe}) as project:
        # The first fit encodes too, and the second finds the states.
        results = {name: run_stage(project, "fit", "minilm") for name in ("encode", "train")}
        stored = sum(path.stat().st_size for path in (project / STORE).glob("trunks/*/*"))
    return {"rows": len(corpus), "states_mb": round(stored / 1e6), **results}

"""Write the results, and the examples, which hold corpus text and so stay out of git."""

import pandas as pd

from pcl_detect.evaluation.results import write_results
from pcl_detect.files import write_json
from pcl_detect.params import Params
from pcl_detect.studies.domains.cells import Grid
from pcl_detect.studies.domains.rows import Sampler
from pcl_detect.studies.domains.samples import examples, top_terms
from pcl_detect.studies.domains.tables import best_across_domains, labelled
from stages.common import run
from studies.domains.common import (
    DATA,
    DETAILS,
    GENERAL,
    HERE,
    RUNS,
    TABLE,
    VIEWS,
    load_study,
    load_transformers,
)


def tables(params: Params) -> None:
    runs = Grid.load([RUNS / name for name in ("classical", *load_transformers().models, GENERAL)])
    copy = pd.read_csv(DETAILS / "corpora.csv").query("corpus == 'talkdown'")["copy"].iloc[0]
    results = labelled(runs.cells, pd.read_csv(HERE / "published.csv"), params.corpus.source, copy)
    grid = results.pop("grid")
    terms = top_terms(Sampler(VIEWS, load_study(), params.validation))

    write_results(TABLE, grid)
    for name, table in (results | {"unavailable": runs.unavailable, "terms": terms}).items():
        write_results(DETAILS / f"{name}.csv", table)
    write_json(DATA / "examples.json", examples(best_across_domains(grid), runs.predictions, VIEWS))


if __name__ == "__main__":
    run(tables)

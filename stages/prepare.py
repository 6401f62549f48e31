"""Bring each corpus in use into one layout, with its text normalised."""

from pcl_detect.core.files import write_json
from pcl_detect.core.params import Params
from pcl_detect.corpora.schema import write_corpus
from pcl_detect.corpora.sources import SOURCES
from pcl_detect.training.fitting.entry_settings import corpora_of
from stages.common import CORPUS, OTHER_CORPORA, RAW, replacing, run


def prepare(params: Params) -> None:
    main, *others = corpora_of(params)
    corpora = {name: SOURCES[name].read(RAW, params.corpus) for name in (main, *others)}
    with replacing(OTHER_CORPORA) as folder:
        for name in others:
            write_corpus(corpora[name], folder / f"{name}.parquet")
        write_json(folder / "rows.json", {name: len(rows) for name, rows in corpora.items()})
    write_corpus(corpora[main], CORPUS)


if __name__ == "__main__":
    run(prepare)

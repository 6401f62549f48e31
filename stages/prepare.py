from pcl_detect.core.params import Params
from pcl_detect.corpora.schema import write_corpus
from pcl_detect.corpora.sources import SOURCES
from pcl_detect.training.entry_settings import corpora_of
from stages.common import CORPUS, OTHER_CORPORA, RAW, mark_unused, replacing, run


def prepare(params: Params) -> None:
    main, *others = corpora_of(params)
    write_corpus(SOURCES[main].read(RAW, params.corpus), CORPUS)
    if not others:
        return mark_unused(OTHER_CORPORA)
    with replacing(OTHER_CORPORA) as folder:
        for name in others:
            write_corpus(SOURCES[name].read(RAW, params.corpus), folder / f"{name}.parquet")


if __name__ == "__main__":
    run(prepare)

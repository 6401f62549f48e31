from pathlib import Path

from pcl_detect.corpora.dpm import read_dpm
from pcl_detect.corpora.schema import write_corpus
from pcl_detect.params import Params
from stages.common import CORPUS, RAW, run


def prepare(params: Params) -> None:
    corpus = read_dpm(RAW if params.corpus.source == "dpm" else Path(params.corpus.path))
    write_corpus(corpus, CORPUS)


if __name__ == "__main__":
    run(prepare)

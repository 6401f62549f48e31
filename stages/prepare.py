from pathlib import Path

from pcl_detect.corpora.dpm import read_dpm
from pcl_detect.corpora.own_table import read_own_table
from pcl_detect.corpora.schema import write_corpus
from pcl_detect.params import Params
from stages.common import CORPUS, RAW, run


def prepare(params: Params) -> None:
    match params.corpus.source:
        case "dpm":
            corpus = read_dpm(RAW)
        case "sample":
            corpus = read_dpm(Path(params.corpus.path))
        case "table":
            corpus = read_own_table(params.corpus)
    write_corpus(corpus, CORPUS)


if __name__ == "__main__":
    run(prepare)

from pcl_detect.corpora.schema import write_corpus
from pcl_detect.corpora.talkdown import read_talkdown
from pcl_detect.corpora.ucc import read_ucc
from pcl_detect.evaluation.results import write_results
from pcl_detect.files import whole
from pcl_detect.params import Params
from pcl_detect.studies.domains.census import census
from stages.common import run
from studies.domains.common import DATA, DETAILS, RAW


def prepare(_: Params) -> None:
    reddit, comments = read_talkdown(RAW), read_ucc(RAW)
    with whole(DATA / "talkdown.parquet") as draft:
        reddit.to_parquet(draft, index=False)
    write_corpus(comments, DATA / "ucc.parquet")
    write_results(DETAILS / "corpora.csv", census(reddit, comments))


if __name__ == "__main__":
    run(prepare)

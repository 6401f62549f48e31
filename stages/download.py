from pcl_detect.corpora.download import gather
from pcl_detect.params import Params
from stages.common import RAW, run


def download(params: Params) -> None:
    gather(params.download["dpm"] if params.corpus.source == "dpm" else {}, RAW)


if __name__ == "__main__":
    run(download)

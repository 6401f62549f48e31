from pcl_detect.params import Params
from pcl_detect.studies.domains.sources import gather
from stages.common import run
from studies.domains.common import RAW, load_study


def download(_: Params) -> None:
    gather(load_study().download, RAW)


if __name__ == "__main__":
    run(download)

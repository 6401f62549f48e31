from pcl_detect.params import Params
from pcl_detect.studies.domains.grid import run_grid
from pcl_detect.studies.domains.rows import Sampler
from stages.common import run
from studies.domains.common import REMEMBERED, RUNS, VIEWS, load_study


def classical(params: Params) -> None:
    run_grid(Sampler(VIEWS, load_study(), params.validation), REMEMBERED).save(RUNS / "classical")


if __name__ == "__main__":
    run(classical)

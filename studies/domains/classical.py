from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from pcl_detect.studies.domains.grid import run_grid
from pcl_detect.studies.domains.rows import Sampler
from stages.common import run
from studies.domains.common import REMEMBERED, RUNS, VIEWS, load_study


def classical(params: Params) -> None:
    grid = run_grid(Sampler(VIEWS, load_study(), params.validation), REMEMBERED)
    with whole_folder(RUNS / "classical") as folder:
        for name, table in vars(grid).items():
            table.to_parquet(folder / f"{name}.parquet", index=False)


if __name__ == "__main__":
    run(classical)

from pcl_detect.core.params import Params
from pcl_detect.evaluation import figures
from stages.common import PLOTS, run


def weight_curves(params: Params) -> None:
    with figures.figure(PLOTS / "weight_curves.png", "Class weights before scaling") as canvas:
        figures.weight_curves(canvas, params.beta)


if __name__ == "__main__":
    run(weight_curves)

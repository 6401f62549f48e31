import pandas as pd

from pcl_detect.core.files import read_json
from pcl_detect.core.params import Params
from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.report import draw_report
from pcl_detect.evaluation.results import write_results
from stages.common import CORPUS, LOSSES, METRICS, PLOTS, SPLIT, replacing, run


def report(_: Params, name: str) -> None:
    with replacing(PLOTS / name) as folder:
        curves = draw_report(
            folder,
            name,
            dev=Parts.load(CORPUS, SPLIT).dev,
            predictions=pd.read_csv(METRICS / "predictions" / f"{name}.csv"),
            details=read_json(METRICS / "details" / f"{name}.json"),
            losses=read_json(LOSSES / f"{name}.json"),
        )
    for curve, table in curves.items():
        write_results(METRICS / "curves" / name / f"{curve}.csv", table)


if __name__ == "__main__":
    run(report)

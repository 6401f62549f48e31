from pcl_detect.core.params import Params
from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.gold import gold_table
from pcl_detect.evaluation.results import write_results
from stages.common import CORPUS, METRICS, SPLIT, run


def gold(_: Params) -> None:
    write_results(METRICS / "gold.csv", gold_table(Parts.load(CORPUS, SPLIT).dev))


if __name__ == "__main__":
    run(gold)

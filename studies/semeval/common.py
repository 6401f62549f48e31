"""Where the study's stages read and write. Its dvc.yaml declares the same paths."""

from pathlib import Path

from pcl_detect.params import load_section
from pcl_detect.studies.semeval.settings import Study
from stages.common import CHECKPOINTS, METRICS

HERE = Path("studies/semeval")
REMEMBERED = CHECKPOINTS / "semeval"
DRAWS = Path("data/studies/semeval")
TABLE = METRICS / "studies/semeval.csv"
DETAILS = METRICS / "studies/semeval"
RUNS = DETAILS / "runs"


def load_study() -> Study:
    return load_section(HERE / "params.yaml", Study)

"""Where the study's stages read and write. Its dvc.yaml declares the same paths."""

from pathlib import Path

from pcl_detect.params import load_section
from pcl_detect.studies.domains.settings import Study
from stages.common import CHECKPOINTS, METRICS

HERE = Path("studies/domains")
REMEMBERED = CHECKPOINTS / "domains"
DATA = Path("data/studies/domains")
RAW = DATA / "raw"
VIEWS = DATA / "views"
RUNS = DATA / "runs"
TABLE = METRICS / "studies/domains.csv"
DETAILS = METRICS / "studies/domains"


def load_study() -> Study:
    return load_section(HERE / "params.yaml", Study)

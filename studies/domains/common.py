"""Where the study's stages read and write. Its dvc.yaml declares the same paths."""

from pathlib import Path

from pcl_detect.params import load_section
from pcl_detect.studies.domains.settings import Study
from stages.common import METRICS

DATA = Path("data/studies/domains")
RAW = DATA / "raw"
DETAILS = METRICS / "studies/domains"


def load_study() -> Study:
    return load_section(Path("studies/domains/params.yaml"), Study)

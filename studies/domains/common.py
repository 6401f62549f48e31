"""Where the study's stages read and write. Its dvc.yaml declares the same paths."""

from collections.abc import Sequence
from pathlib import Path

from pcl_detect.params import load_section
from pcl_detect.studies.domains.recipes import Transformers
from pcl_detect.studies.domains.settings import Study
from stages.common import CHECKPOINTS, METRICS, PAIRS, TRUNKS

GENERAL = "general"
HERE = Path("studies/domains")
REMEMBERED = CHECKPOINTS / "domains"
DATA = Path("data/studies/domains")
RAW = DATA / "raw"
VIEWS = DATA / "views"
FEATURES = DATA / "features"
RUNS = DATA / "runs"
TABLE = METRICS / "studies/domains.csv"
DETAILS = METRICS / "studies/domains"


def load_study() -> Study:
    return load_section(HERE / "params.yaml", Study)


def load_transformers() -> Transformers:
    return load_section(HERE / "transformers.yaml", Transformers)


def feature_folders(model: str, owner: str, views: Sequence[str]) -> dict[str, tuple[Path, Path]]:
    """By view, its pairs and its trunk. Those of the news are shared with the other study."""
    form = f"{model}_without_keyword"
    own = {view: FEATURES / f"{owner}_{view}" for view in views}
    return {"news": (PAIRS / form, TRUNKS / form)} | {
        view: (folder, folder / "trunk") for view, folder in own.items()
    }

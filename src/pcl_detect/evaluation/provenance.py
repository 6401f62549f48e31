"""What ties a result that is too slow to keep fresh to the params and code that made it."""

from pathlib import Path

from pcl_detect.checkpoints import fingerprint
from pcl_detect.entry_settings import settings_of
from pcl_detect.params import Params
from pcl_detect.training.experiment import key_of


def marks_of(params: Params, name: str, predictions: Path) -> dict[str, str]:
    return {
        "params_and_code": key_of(settings_of(params, name)),
        "predictions": fingerprint(None, [predictions]),
    }

"""Refuse bad params, by loading them, before any other stage runs."""

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.params import Params
from pcl_detect.training.entry_settings import corpora_of
from stages.common import mark_checked, run


def check(params: Params) -> None:
    for name in params.models:
        params.check_committee(name)
    mark_checked("params")
    mark_checked("recipes", fingerprint(params.model_dump(include={"model"}), []))
    mark_checked("corpora", " ".join(corpora_of(params)))


if __name__ == "__main__":
    run(check)

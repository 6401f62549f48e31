"""Refuse a recipe that does not fit its encoder. Its output never changes."""

from pcl_detect.core.params import Params
from pcl_detect.features.encoders import check_encoders
from stages.common import mark_checked, run


def check(params: Params) -> None:
    check_encoders(params)
    mark_checked("encoders")


if __name__ == "__main__":
    run(check)

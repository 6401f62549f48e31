"""Refuse a copy under PCL_CORPORA that no longer matches its pins. Its output never changes."""

from pcl_detect.corpora.own_copy import find_own_file
from pcl_detect.params import Params
from stages.common import mark_checked, run


def own_copy(params: Params) -> None:
    if params.corpus.source == "dpm":
        for name, pin in params.download["dpm"].items():
            find_own_file(name, pin)
    mark_checked("own_copy")


if __name__ == "__main__":
    run(own_copy)

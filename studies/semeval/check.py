"""Refuse bad params before any result is deleted. Its output never changes."""

from pcl_detect.params import Params, load_section
from pcl_detect.studies.forms import Forms
from pcl_detect.studies.semeval.checks import check_study, shareable_trunks
from stages.common import mark_checked, run
from studies.features.form import FORMS
from studies.semeval.common import load_study


def check(params: Params) -> None:
    study = load_study()
    check_study(study, params, load_section(FORMS, Forms))
    for advice in shareable_trunks(study, params):
        print(advice)
    mark_checked("semeval")


if __name__ == "__main__":
    run(check)

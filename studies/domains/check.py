"""Refuse bad params, by loading them, before any result is deleted. Its output never changes."""

from pcl_detect.params import Params
from pcl_detect.studies.forms import Form
from stages.common import mark_checked, run
from studies.domains.common import load_study


def check(params: Params) -> None:
    Form(model=load_study().views.tokenizer, keyword=False).recipe(params)
    mark_checked("domains")


if __name__ == "__main__":
    run(check)

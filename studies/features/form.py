"""Run one of the main pipeline's feature stages, as if an input form were one of its models."""

from pathlib import Path

from pcl_detect.params import Params, load_section
from pcl_detect.studies.forms import Forms
from stages.common import run
from stages.encode import encode
from stages.pairs import pairs

FORMS = Path("studies/features/params.yaml")
STAGES = {"pairs": pairs, "encode": encode}


def form(params: Params, stage: str, name: str) -> None:
    recipe = load_section(FORMS, Forms).forms[name].recipe(params)
    STAGES[stage](params.model_copy(update={"model": {name: recipe}}), name)


if __name__ == "__main__":
    run(form)

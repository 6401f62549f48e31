"""Refuse bad params, by loading them, before any result is deleted. Its output never changes."""

from pathlib import Path

from pcl_detect.errors import PclError
from pcl_detect.features.encoders import check_encoders
from pcl_detect.params import Params, load_section
from pcl_detect.studies.forms import Form, Forms
from stages.common import mark_checked, run
from studies.domains.common import load_study, load_transformers

FORMS = Path("studies/features/params.yaml")


def check(params: Params) -> None:
    Form(model=load_study().views.tokenizer, keyword=False).recipe(params)
    settings, forms = load_transformers(), load_section(FORMS, Forms).forms
    recipes = [(model, settings.recipe_of(model, params)) for model in settings.models]
    for model, recipe in [*recipes, (settings.general.model, settings.general.recipe(params))]:
        if forms.get(name := f"{model}_without_keyword") != Form(model=model, keyword=False):
            raise PclError(f"{FORMS} needs the form {name}: {{model: {model}, keyword: false}}.")
        check_encoders(params.model_copy(update={"models": [model], "model": {model: recipe}}))
    mark_checked("domains")


if __name__ == "__main__":
    run(check)

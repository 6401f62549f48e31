"""Whether the study's params fit the main pipeline's, before hours are spent on them."""

from collections.abc import Iterator

from pcl_detect.errors import PclError
from pcl_detect.features.encoders import check_encoders
from pcl_detect.params import Params
from pcl_detect.studies.forms import Forms
from pcl_detect.studies.semeval.plan import cells_of, runs_of, transformer_of, trunk_of
from pcl_detect.studies.semeval.settings import Study


def check_study(study: Study, params: Params, forms: Forms) -> None:
    if problem := next(_problems(study, params, forms), None):
        raise PclError(f"The study cannot run: {problem}.")
    for recipe, model in runs_of(study):
        transformer = transformer_of(cells_of(study, recipe, model)[0], study, params)
        check_encoders(params.model_copy(update={"models": [model], "model": {model: transformer}}))


def _problems(study: Study, params: Params, forms: Forms) -> Iterator[str]:
    if params.corpus.source == "table":
        yield "it needs keywords and categories, so corpus.source must be dpm or sample"
    if not runs_of(study):
        yield "no recipe has any models"
    if twice := forms.forms.keys() & set(params.models):
        yield f"{min(twice)} is both an input form and one of the main pipeline's models"

    encoders = {name: params.model[name].encoder for name in params.models}
    for recipe, model in runs_of(study):
        if not (cells := cells_of(study, recipe, model)):
            yield f"recipes.{recipe}.only leaves {model} no cell"
        for cell in cells:
            if not (trunk := trunk_of(cell, study)):
                continue
            form = forms.forms.get(trunk)
            held = form.recipe(params).encoder if form else encoders.get(trunk)
            if held != transformer_of(cell, study, params).encoder:
                yield (
                    f"no stage encodes {model} {'with' if cell.keyword else 'without'} the keyword "
                    f"as {trunk!r}. That must name one of the main pipeline's models, or a form "
                    "in studies/features/params.yaml, with this encoder and keyword"
                )


def shareable_trunks(study: Study, params: Params) -> Iterator[str]:
    """Advice on trunks that the study would encode although the main pipeline has them."""
    for model, trunk in study.recipes.cpu.models.items():
        encoder = params.model[model].encoder
        if model in params.models and trunk != model and encoder and encoder.keyword:
            yield (
                f"The main pipeline also encodes {model}. To share its trunk, set "
                f"recipes.cpu.models.{model} to {model}."
            )

"""Input forms: an encoder of the main params, read with or without the keyword."""

from pcl_detect.errors import PclError
from pcl_detect.params import ModelName, Params, Section, Transformer


class Form(Section):
    model: ModelName
    keyword: bool

    def recipe(self, params: Params) -> Transformer:
        recipe = params.model.get(self.model)
        if not isinstance(recipe, Transformer):
            raise PclError(f"{self.model!r} is not a transformer under `model` in params.yaml.")
        encoder = recipe.encoder.model_copy(update={"keyword": self.keyword})
        return recipe.model_copy(update={"encoder": encoder})


class Forms(Section):
    forms: dict[ModelName, Form]

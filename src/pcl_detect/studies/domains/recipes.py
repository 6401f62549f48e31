"""What the study's transformers.yaml may hold, and the recipes that follow from it."""

from typing import Literal

from pcl_detect.params import Beta, ModelName, Params, Section, Transformer, Weighting
from pcl_detect.studies.forms import Form
from pcl_detect.studies.recipes import Training


class Recipes(Section):
    cpu: Training
    full: Training


class General(Section):
    model: ModelName
    weighting: Weighting
    beta: Beta
    training: Training

    def recipe(self, params: Params) -> Transformer:
        encoder = Form(model=self.model, keyword=False).recipe(params).encoder
        return Transformer(kind="transformer", encoder=encoder, **self.training.model_dump())


class Transformers(Section):
    models: list[ModelName]
    recipe: Literal["cpu", "full"]
    bfloat16: bool
    recipes: Recipes
    general: General

    def recipe_of(self, model: str, params: Params) -> Transformer:
        """As in the thesis, it reads no keyword and learns hard labels."""
        encoder, training = (
            Form(model=model, keyword=False).recipe(params).encoder,
            self.recipes.cpu,
        )
        if self.recipe == "full":
            encoder, training = encoder.model_copy(update={"frozen_layers": 0}), self.recipes.full
        return Transformer(
            kind="transformer", encoder=encoder, soft_targets=False, **training.model_dump()
        )

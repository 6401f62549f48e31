"""What the study's params.yaml may hold."""

from typing import Literal

from pydantic import Field

from pcl_detect.params import (
    Count,
    Fraction,
    ModelName,
    Positive,
    Section,
    Seed,
    Weighting,
)
from pcl_detect.studies.recipes import Training as Training

Subtask = Literal["pcl", "categories"]
RecipeName = Literal["cpu", "paper"]


class Only(Section):
    """Which cells of the grid to run. Null allows every value."""

    task: Subtask | None = None
    weighting: Weighting | None = None
    keyword: bool | None = None


class CpuRecipe(Section):
    # Each model, with the name of the trunk that holds its (keyword, paragraph) pairs.
    models: dict[ModelName, ModelName]
    only: Only
    training: Training
    # In place of training.epochs, for the far fewer rows of the category cells.
    category_epochs: Count


class PaperRecipe(Section):
    models: list[ModelName]
    only: Only
    max_tokens: int = Field(ge=16)
    training: Training


class Recipes(Section):
    cpu: CpuRecipe
    paper: PaperRecipe


class TaskSettings(Section):
    ratio: Positive | None
    beta: Fraction
    # The weighting under which each model is also run without the keyword, where it is not ens.
    without_keyword: dict[ModelName, Weighting]


class Tasks(Section):
    pcl: TaskSettings
    categories: TaskSettings


class Variations(Section):
    model: ModelName | None
    seeds: list[Seed]
    betas: list[Fraction]


class Study(Section):
    recipes: Recipes
    seed: Seed
    tasks: Tasks
    variations: Variations

    def task(self, name: Subtask) -> TaskSettings:
        return self.tasks.pcl if name == "pcl" else self.tasks.categories

    def recipe(self, name: RecipeName) -> CpuRecipe | PaperRecipe:
        return self.recipes.cpu if name == "cpu" else self.recipes.paper

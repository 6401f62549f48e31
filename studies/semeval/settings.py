"""The keys of the study's params.yaml. docs/semeval-study.md describes them for users."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from pcl_detect.core.params import (
    Count,
    Fraction,
    ModelName,
    Params,
    Positive,
    Section,
    Seed,
    Weighting,
    load_section,
)
from studies.recipes import Training

FOLDER = Path("studies/semeval")
Subtask = Literal["pcl", "categories"]


class Only(Section):
    """Limits a recipe to the cells that have these values. None allows any value."""

    task: Subtask | None = None
    weighting: Weighting | None = None
    keyword: bool | None = None


class CpuRecipe(Section):
    """Trains the top of a frozen encoder, which a laptop can do for every cell."""

    # Only the keys count. A trunk is found by what it holds, and needs no name.
    models: dict[ModelName, ModelName | None]
    only: Only
    training: Training
    # For the `categories` subtask, in place of `training.epochs`.
    category_epochs: Count


class PaperRecipe(Section):
    """Trains every layer, as the paper does."""

    models: list[ModelName]
    only: Only
    max_tokens: int = Field(ge=16)
    bfloat16: bool = False
    training: Training


class Recipes(Section):
    cpu: CpuRecipe
    paper: PaperRecipe


class SubtaskParams(Section):
    # The negative rows that train for each positive one. None keeps them all.
    ratio: Positive | None
    beta: Fraction
    # The weighting of a model's one cell without the keyword, where that is not `ens`.
    without_keyword: dict[ModelName, Weighting]


class Variations(Section):
    """One model's cells run again, to show how much the seed and β matter."""

    model: ModelName | None
    seeds: list[Seed]
    betas: list[Fraction]


class StudyParams(Section):
    recipes: Recipes
    seed: Seed
    tasks: dict[Subtask, SubtaskParams] = Field(min_length=2)
    variations: Variations


@dataclass(frozen=True)
class Settings:
    """The study's own params, with the main ones that give it encoders and the split."""

    main: Params
    study: StudyParams

    @property
    def corpus(self) -> str:
        return self.main.corpus.source


def load_settings(main: Params) -> Settings:
    return Settings(main, load_section(FOLDER / "params.yaml", StudyParams))

"""The study's params, the cells that they ask for, and each cell's experiment."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Literal, get_args

import pandas as pd
from pydantic import Field

from pcl_detect import params as types
from pcl_detect.corpora.split import split_corpus
from pcl_detect.params import Beta, ModelName, Params, Section, Transformer, Weighting
from pcl_detect.training.experiment import DEV, Experiment, Rows
from studies.common import Training, encoder_of

HERE = Path("studies/semeval")
Subtask = Literal["pcl", "categories"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)
# With the recipe, these name a cell of the paper's grid.
CELL = ["task", "model", "weighting", "keyword"]


class Only(Section):
    task: Subtask | None = None
    weighting: Weighting | None = None
    keyword: bool | None = None


class CpuRecipe(Section):
    # Only the keys count. A trunk is found by what it holds, and needs no name.
    models: dict[ModelName, ModelName | None]
    only: Only
    training: Training
    category_epochs: types.Count


class PaperRecipe(Section):
    models: list[ModelName]
    only: Only
    max_tokens: int = Field(ge=16)
    bfloat16: bool = False
    training: Training


class Recipes(Section):
    cpu: CpuRecipe
    paper: PaperRecipe


class TaskSettings(Section):
    ratio: types.Positive | None
    beta: types.Fraction
    without_keyword: dict[ModelName, Weighting]


class Variations(Section):
    model: ModelName | None
    seeds: list[types.Seed]
    betas: list[types.Fraction]


class Study(Section):
    recipes: Recipes
    seed: types.Seed
    tasks: dict[Subtask, TaskSettings] = Field(min_length=2)
    variations: Variations


@dataclass(frozen=True)
class Cell:
    task: Subtask
    model: str
    weighting: Weighting
    keyword: bool
    recipe: str
    seed: int
    # Only the ens weighting has one.
    beta: float | None
    # What sets it apart from a cell of the paper's grid, if anything.
    varies: Literal["seed", "beta"] | None = None

    @property
    def name(self) -> str:
        name = f"{self.recipe}-{self.model}-{self.task}-{self.weighting}"
        name += "" if self.keyword else "-no_keyword"
        return name + (f"-{self.varies}={getattr(self, self.varies)}" if self.varies else "")


def load_study() -> Study:
    return types.load_section(HERE / "params.yaml", Study)


def cells_of(study: Study) -> list[Cell]:
    grid = []
    for name, recipe in study.recipes:
        for model, (task, settings) in product(recipe.models, study.tasks.items()):
            without = settings.without_keyword.get(model, "ens")
            for weighting, keyword in [*((each, True) for each in WEIGHTINGS), (without, False)]:
                beta = settings.beta if weighting == "ens" else None
                cell = Cell(task, model, weighting, keyword, name, study.seed, beta)
                if recipe.only.model_dump(exclude_none=True).items() <= vars(cell).items():
                    grid.append(cell)
    more = study.variations
    again = [c for c in grid if (c.recipe, c.model, c.keyword) == ("cpu", more.model, True)]
    for seed, cell in product(dict.fromkeys(more.seeds), again):
        if cell.task == "pcl" and seed != cell.seed:
            grid.append(replace(cell, seed=seed, varies="seed"))
    for cell, beta in product(again, dict.fromkeys(more.betas)):
        if cell.beta not in (None, beta):
            grid.append(replace(cell, beta=beta, varies="beta"))
    return grid


def recipe_of(cell: Cell, study: Study, params: Params) -> Transformer:
    cpu, paper = study.recipes.cpu, study.recipes.paper
    encoder = encoder_of(params, cell.model, keyword=cell.keyword)
    if cell.recipe == "paper":
        uncut = {"frozen_layers": 0, "max_tokens": paper.max_tokens, "bfloat16": paper.bfloat16}
        return paper.training.recipe(encoder.model_copy(update=uncut))
    epochs = cpu.category_epochs if cell.task == "categories" else cpu.training.epochs
    return cpu.training.recipe(encoder, epochs=epochs)


def experiment_of(cell: Cell, study: Study, params: Params, corpus: pd.DataFrame) -> Experiment:
    split, ratio, seed = params.validation, study.tasks[cell.task].ratio, cell.seed
    parts = split_corpus(corpus, share=split.share, split_seed=split.seed, ratio=ratio, seed=seed)
    train, validation, dev = (Rows(corpus, rows) for rows in vars(parts).values())
    how = recipe_of(cell, study, params), cell.task, cell.weighting
    beta = Beta(pcl=cell.beta or 0, categories=cell.beta or 0)
    return Experiment([train], [validation], {DEV: dev}, *how, beta, seed)

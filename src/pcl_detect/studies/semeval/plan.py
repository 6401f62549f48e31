"""Which cells the params ask for."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from pcl_detect.params import Params, Transformer, Weighting
from pcl_detect.studies.forms import Form
from pcl_detect.studies.semeval.settings import RecipeName, Study, Subtask

SUBTASKS: tuple[Subtask, ...] = get_args(Subtask)
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)


@dataclass(frozen=True)
class Cell:
    task: Subtask
    model: str
    weighting: Weighting
    keyword: bool
    recipe: RecipeName
    seed: int
    # Of ens alone.
    beta: float | None
    # What sets it apart from a cell of the paper's grid, if anything.
    varies: Literal["seed", "beta"] | None = None


def runs_of(study: Study) -> list[tuple[RecipeName, str]]:
    """A recipe and a model: the cells of one stage."""
    return [(name, model) for name in get_args(RecipeName) for model in study.recipe(name).models]


def cells_of(study: Study, recipe: RecipeName, model: str) -> list[Cell]:
    grid = []
    for task in SUBTASKS:
        settings = study.task(task)
        inputs = [(weighting, True) for weighting in WEIGHTINGS]
        inputs.append((settings.without_keyword.get(model, "ens"), False))
        for weighting, keyword in inputs:
            beta = settings.beta if weighting == "ens" else None
            grid.append(Cell(task, model, weighting, keyword, recipe, study.seed, beta))
    only = study.recipe(recipe).only.model_dump(exclude_none=True)
    grid = [cell for cell in grid if only.items() <= vars(cell).items()]
    if recipe == "cpu" and model == study.variations.model:
        return grid + _variations(study, [cell for cell in grid if cell.keyword])
    return grid


def _variations(study: Study, grid: list[Cell]) -> list[Cell]:
    seeds = [
        replace(cell, seed=seed, varies="seed")
        for seed in dict.fromkeys(study.variations.seeds)
        for cell in grid
        if cell.task == "pcl" and seed != cell.seed
    ]
    betas = [
        replace(cell, beta=beta, varies="beta")
        for cell in grid
        for beta in dict.fromkeys(study.variations.betas)
        if cell.weighting == "ens" and beta != cell.beta
    ]
    return seeds + betas


def transformer_of(cell: Cell, study: Study, params: Params) -> Transformer:
    """Only the encoder comes from the main params, so that experiments there stale no cell."""
    encoder = Form(model=cell.model, keyword=cell.keyword).recipe(params).encoder
    if cell.recipe == "paper":
        uncut = {"frozen_layers": 0, "max_tokens": study.recipes.paper.max_tokens}
        encoder = encoder.model_copy(update=uncut)
    training = study.recipe(cell.recipe).training.model_dump()
    if (cell.recipe, cell.task) == ("cpu", "categories"):
        training["epochs"] = study.recipes.cpu.category_epochs
    return Transformer(kind="transformer", encoder=encoder, soft_targets=False, **training)


def trunk_of(cell: Cell, study: Study) -> str | None:
    """The name of the pairs and trunk that the cell reads. Full fine-tuning has none."""
    if cell.recipe == "paper":
        return None
    return study.recipes.cpu.models[cell.model] if cell.keyword else f"{cell.model}_without_keyword"

from pcl_detect.errors import PclError
from pcl_detect.params import Params
from studies.common import check_recipe, main, pick
from studies.semeval.cells import run_cells
from studies.semeval.comparisons import tables
from studies.semeval.plan import HERE, Cell, cells_of, load_study, recipe_of
from studies.semeval.report import page


def check(params: Params) -> None:
    if params.corpus.source not in ("dpm", "sample"):
        raise PclError("The study needs keywords and categories: corpus.source dpm or sample.")
    study = load_study()
    for each in {(cell.recipe, cell.model): cell for cell in cells_of(study)}.values():
        check_recipe(params, each.model, recipe_of(each, study, params))


def cells(params: Params, recipe: str, model: str) -> None:
    _run(params, [c for c in cells_of(load_study()) if (c.recipe, c.model) == (recipe, model)])


def cell(params: Params, name: str) -> None:
    _run(params, [pick("cell", name, {each.name: each for each in cells_of(load_study())})])


def _run(params: Params, chosen: list[Cell]) -> None:
    if not chosen:
        raise PclError(f"`models` and `only` in {HERE}/params.yaml leave this stage no cell.")
    run_cells(chosen, load_study(), params)
    tables(params)
    page(params)


if __name__ == "__main__":
    main("semeval", check, cells, cell, tables, page)

"""The stages of the SemEval study. Each function here is a stage of its name."""

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Params
from studies.command import pick, run_study
from studies.semeval.cells import run_cells
from studies.semeval.comparisons import record_comparisons
from studies.semeval.page import write_page_and_plots
from studies.semeval.plan import Cell, cells_of, recipe_of
from studies.semeval.settings import FOLDER, Settings, load_settings


def check(params: Params) -> None:
    """Refuse bad params and encoders before any training."""
    # Imported here, so that rendering the page does not wait for torch.
    from pcl_detect.features.encoders import check_encoder

    if params.corpus.source not in ("dpm", "sample"):
        raise PclError("The study needs keywords and categories: corpus.source dpm or sample.")
    settings = load_settings(params)
    one_per_encoder = {(cell.recipe, cell.model): cell for cell in cells_of(settings.study)}
    for each in one_per_encoder.values():
        check_encoder(each.model, recipe_of(each, settings))


def cells(params: Params, recipe: str, model: str) -> None:
    """Run every cell of one model under one recipe, `cpu` or `paper`."""
    settings = load_settings(params)
    planned = cells_of(settings.study)
    chosen = [each for each in planned if each.recipe == recipe and each.model == model]
    if not chosen:
        raise PclError(f"`models` and `only` in {FOLDER}/params.yaml leave this stage no cell.")
    _run_and_report(chosen, settings)


def cell(params: Params, name: str) -> None:
    """Run one cell, such as `cpu-roberta-pcl-ens`."""
    settings = load_settings(params)
    planned = {each.name: each for each in cells_of(settings.study)}
    _run_and_report([pick("cell", name, planned)], settings)


def tables(params: Params) -> None:
    """Compare the cells whose draws are kept."""
    record_comparisons(params)


def page(params: Params) -> None:
    """Render the page and its plots from the result files alone."""
    write_page_and_plots(load_settings(params))


def _run_and_report(chosen: list[Cell], settings: Settings) -> None:
    run_cells(chosen, settings)
    record_comparisons(settings.main)
    write_page_and_plots(settings)


if __name__ == "__main__":
    run_study("semeval", [check, cells, cell, tables, page])

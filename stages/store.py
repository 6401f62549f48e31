"""`pcl store`. It is not in the DAG, and runs here so that it keys by the project's own code."""

from collections.abc import Iterator

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Committee, Params
from pcl_detect.core.text_tables import plain_table
from pcl_detect.training.cross_validation import FOLDS
from pcl_detect.training.experiment import recipe_settings
from pcl_detect.training.inventory import items_in, keys_like, keys_of, remove
from pcl_detect.training.store import Store
from stages.common import planner_of, run, store_of


def store(params: Params, *options: str) -> None:
    kept = store_of(params)
    items = list(items_in(kept, dict(_keys_by_entry(params, kept))))
    rows = [
        [item.kind, item.folder.name, _size(item.size), item.about, " ".join(item.users) or "-"]
        for item in items
    ]
    print(plain_table([["Kind", "Key", "Size", "What", "Used by"], *rows]))
    unused = [item for item in items if not item.is_kept]
    summary = f"{len(unused)} of {len(items)} folders ({_size(sum(x.size for x in unused))})"
    if "--prune" in options:
        remove(kept, unused)
        print(f"Removed {summary}.")
    else:
        print(f"No entry uses {summary}. `pcl store --prune` removes them. Downloads are kept.")


def _keys_by_entry(params: Params, kept: Store) -> Iterator[tuple[str, set[str]]]:
    planner = planner_of(params)
    for entry, recipe in params.model.items():
        if isinstance(recipe, Committee):
            continue
        try:
            experiments = planner.experiments(entry) | planner.experiments(entry, FOLDS)
            yield entry, {key for each in experiments.values() for key in keys_of(each, kept)}
        except (PclError, FileNotFoundError, ValueError):
            # Its corpus is not prepared or cannot be folded, or its teacher or encoder is missing.
            yield entry, keys_like(recipe_settings(recipe), kept)


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB"


if __name__ == "__main__":
    run(store)

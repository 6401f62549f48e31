"""Reads a user's labelled table as a corpus."""

from pathlib import Path

import pandas as pd

from pcl_detect.corpora.schema import build_corpus
from pcl_detect.errors import PclError
from pcl_detect.labels import CATEGORIES, PCL
from pcl_detect.params import Corpus
from pcl_detect.tables.flags import read_flag
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import cell_text
from pcl_detect.text import normalise

_PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val"), "validation"),
    **dict.fromkeys(("dev", "test"), "dev"),
}


def read_own_table(settings: Corpus) -> pd.DataFrame:
    """A row's id is its place among the data rows, from 1."""
    source = Source(Path(settings.path), settings.encoding, sheet=settings.sheet)
    with open_table(source, settings.columns.text) as table:
        named = {role: table.require(name) for role, name in settings.columns if name}
        labels = {PCL: named.pop("label")}
        if all(categories := [table.find(category) for category in CATEGORIES]):
            labels |= dict(zip(CATEGORIES, map(str, categories), strict=True))
        rows, split_names = [], set()
        for place, (number, cells) in enumerate(table.rows, start=1):
            row = {role: cell_text(cells.get(column)).strip() for role, column in named.items()}
            # With no group given, copies of one text still stay on one side of every split.
            row["group"] = row.get("group") or normalise(row["text"]).casefold()
            if "split" in row:
                split_names.add(name := row["split"].casefold())
                if name not in _PARTS:
                    raise PclError(
                        f"{table.name}, row {number}: {named['split']} is {name[:40]!r}. It must "
                        "be train, validation, or dev or test."
                    )
                row["split"] = _PARTS[name]
            flags = {
                label: read_flag(table.name, number, cells, at) for label, at in labels.items()
            }
            rows.append({"id": str(place), **row, **flags})
    if {"dev", "test"} <= split_names:
        raise PclError(
            f"{table.name} has both dev and test rows, and only one part is reported. Rename the "
            "rows that should guide choices to validation."
        )
    if len(classes := {row[PCL] for row in rows}) < 2:
        found = f"a single class: every {labels[PCL]} is {classes.pop()}" if rows else "no rows"
        raise PclError(f"{table.name} has {found}. Training needs positives and negatives.")
    return build_corpus(rows)

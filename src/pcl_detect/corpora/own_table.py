"""Reads a user's labelled table as a corpus."""

from collections import Counter
from pathlib import Path

import pandas as pd

from pcl_detect.core.errors import PclError, warn
from pcl_detect.core.labels import CATEGORIES, PCL
from pcl_detect.core.params import Corpus
from pcl_detect.core.text import normalise
from pcl_detect.corpora.schema import build_corpus
from pcl_detect.tables.flags import plain_number, read_flag
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import Row, Table, encodable

_PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val"), "validation"),
    **dict.fromkeys(("dev", "test"), "dev"),
}


def read_own_table(settings: Corpus) -> pd.DataFrame:
    """A row's id is its place among the data rows, from 1. Rows with no text are left out."""
    source = Source(
        Path(settings.path),
        settings.encoding,
        sheet=settings.sheet,
        header_row=settings.header_row,
        quoting=settings.quoting,
        missing=tuple(settings.missing),
        records=settings.records,
    )
    with open_table(source, settings.columns.text) as table:
        named = {role: table.require(name) for role, name in settings.columns if name}
        labels = _Labels(table, named.pop("label"), settings)
        rows, split_names, blank = [], set(), 0
        for place, (number, cells) in enumerate(table.rows, start=1):
            row = {role: table.text(cells, column).strip() for role, column in named.items()}
            if not (text := normalise(table.prose(number, cells, named["text"]))):
                blank += 1
                continue
            # With no group given, copies of one text still stay on one side of every split.
            row["group"] = encodable(row.get("group") or text.casefold())
            if "split" in row:
                split_names.add(name := row["split"].casefold())
                if name not in _PARTS:
                    raise PclError(
                        f"{table.name}, row {number}: {named['split']} is {name[:40]!r}. It must "
                        "be train, validation, or dev or test."
                    )
                row["split"] = _PARTS[name]
            rows.append({"id": str(place), **row, **labels.read(number, cells)})
    if blank:
        warn(f"{table.name}: left out {blank:,} of {blank + len(rows):,} rows, which have no text.")
    labels.report()
    if {"dev", "test"} <= split_names:
        raise PclError(
            f"{table.name} has both dev and test rows, and only one part is reported. Rename the "
            "rows that should guide choices to validation."
        )
    if len(classes := {row[PCL] for row in rows}) < 2:
        if not rows:
            raise PclError(f"{table.name} has no rows with text.")
        raise PclError(
            f"{table.name} has a single class: every {labels.column} is {classes.pop()}. "
            "Training needs positives and negatives."
        )
    return build_corpus(rows)


class _Labels:
    """The PCL column, and the category columns if all seven are there."""

    def __init__(self, table: Table, column: str, settings: Corpus) -> None:
        self.table, self.column = table, column
        self.positive = [_spelling(str(value)) for value in settings.positive or []]
        self.seen: Counter[str] = Counter()
        self.categories = {name: at for name in CATEGORIES if (at := table.find(name))}
        if self.categories and (lacking := [c for c in CATEGORIES if c not in self.categories]):
            warn(
                f"{table.name} has {len(self.categories)} of the seven category columns, so no "
                f"category is trained. It lacks {', '.join(lacking)}."
            )
            self.categories = {}

    def read(self, number: int, row: Row) -> dict[str, int]:
        name, value = self.table.name, _spelling(self.table.text(row, self.column))
        if not value:
            raise PclError(f"{name}, row {number}: {self.column} is empty. Label or remove it.")
        if self.positive:
            self.seen[value] += 1
            flags = {PCL: int(value in self.positive)}
        else:
            advice = "Otherwise, list the values that mean PCL in corpus.positive."
            flags = {PCL: read_flag(name, number, row, self.column, advice)}
        for category, at in self.categories.items():
            # Annotators are asked for the category only where they found PCL.
            skipped = not flags[PCL] and not self.table.text(row, at).strip()
            flags[category] = 0 if skipped else read_flag(name, number, row, at)
        return flags

    def report(self) -> None:
        """Any unlisted value is a negative, so show what a slip in the list would hide."""
        if not self.seen:
            return
        where = f"{self.column} in {self.table.name}"
        others = [(value, n) for value, n in self.seen.most_common() if value not in self.positive]
        counts = ", ".join(f"{value[:40]!r} ({n:,} rows)" for value, n in others[:10])
        if absent := [value for value in self.positive if value not in self.seen]:
            problem = (
                f"corpus.positive lists {', '.join(map(repr, absent))}, which {where} never is."
            )
            if len(absent) == len(self.positive):
                raise PclError(f"{problem} It is {counts}.")
            warn(problem)
        if len(others) > 1:
            warn(f"these values of {where} all count as not PCL: {counts}.")


def _spelling(value: str) -> str:
    return plain_number(value.strip().casefold())

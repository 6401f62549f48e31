"""A user's labelled texts, from any number of tables, as one corpus."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import PCL, WEIGHT
from pcl_detect.core.text import normalise
from pcl_detect.corpora.schema import build_corpus
from pcl_detect.features.keywords import KeywordFinder
from pcl_detect.prevalence.keys import KEY_COLUMN, Key
from pcl_detect.tables.flags import read_flag
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import Row, Table
from pcl_detect.tables.verdicts import verdict_key
from pcl_detect.tables.write import without_apostrophe

CHANCE_COLUMN = "draw_chance"


@dataclass(frozen=True)
class Columns:
    text: str = "text"
    label: str = "label"
    group: str | None = None


@dataclass(frozen=True)
class Example:
    text: str
    # None where it was left blank.
    label: int | None
    group: str
    # Of being drawn from an archive. A row that was not drawn stands for itself alone.
    chance: float


def read_examples(source: Source, columns: Columns) -> list[Example]:
    with open_table(source, columns.text) as table:
        return list(_examples(table, columns))


def examples_in(frame: pd.DataFrame, columns: Columns) -> list[Example]:
    cells = frame.rename(columns=str).astype(object)
    records = cells.where(cells.notna(), None).to_dict("records")
    rows = enumerate(({str(k): cell for k, cell in row.items()} for row in records), start=1)
    return list(_examples(Table("The DataFrame", list(cells.columns), rows), columns))


def _examples(table: Table, columns: Columns) -> Iterator[Example]:
    text, label = table.require(columns.text), table.require(columns.label)
    group = columns.group and table.require(columns.group)
    for number, row in table.rows:
        labelled = table.text(row, label).strip()
        yield Example(
            without_apostrophe(table.prose(number, row, text)),
            read_flag(table.name, number, row, label, "A blank skips it.") if labelled else None,
            table.text(row, group).strip().casefold(),
            _chance(table, number, row),
        )


def _chance(table: Table, number: int, row: Row) -> float:
    # `pcl sample` keeps it in each row's key, where a labeller cannot read the score off it.
    if key := Key.parse(table.text(row, table.find(KEY_COLUMN))):
        return key.chance
    cell = table.text(row, table.find(CHANCE_COLUMN)).strip()
    try:
        # It is below 1, so a comma can only be the decimal one.
        chance = float(cell.replace(",", ".") or 1)
    except ValueError:
        chance = math.nan
    if not 0 < chance <= 1:
        raise PclError(
            f"{table.name}, row {number}: {CHANCE_COLUMN} is {cell[:40]!r}. It must be above 0 and "
            "at most 1."
        )
    return chance


def corpus_of(
    examples: Sequence[Example], keywords: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have text and a label, and a sentence on each kind of row that needs one."""
    with_text = [example for example in examples if normalise(example.text)]
    usable = [example for example in with_text if example.label is not None]
    corpus = build_corpus(
        {"id": str(number), "text": example.text, PCL: example.label}
        for number, example in enumerate(usable, start=1)
    )
    texts = [verdict_key(example.text) for example in usable]
    corpus = corpus.assign(
        context=corpus["text"].map(KeywordFinder(keywords).find),
        group=_groups(texts, [example.group for example in usable]),
        **{WEIGHT: [1 / example.chance for example in usable]},
    )
    counts = {
        "Rows left out for having no text": len(examples) - len(with_text),
        "Rows left out for having no label": len(with_text) - len(usable),
        "Texts that have both labels, and are learnt with both": int(
            corpus[PCL].groupby(np.array(texts)).nunique().gt(1).sum()
        ),
    }
    return corpus, [f"{what}: {count:,}." for what, count in counts.items() if count]


def _groups(texts: list[str], groups: list[str]) -> list[str]:
    """Rows stay together if they share a text or a group, also by way of other rows."""
    if not texts:
        return []
    text_of = pd.factorize(np.array(texts, object))[0]
    named = np.flatnonzero([bool(group) for group in groups])
    group_of = len(texts) + pd.factorize(np.array(groups, object)[named])[0]
    links = coo_array((np.ones(len(named)), (text_of[named], group_of)), shape=[2 * len(texts)] * 2)
    return list(map(str, connected_components(links, directed=False)[1][text_of]))

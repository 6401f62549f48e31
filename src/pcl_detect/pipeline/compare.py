"""`pcl compare`"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pcl_detect.core.errors import PclError, printable
from pcl_detect.core.text_tables import escaped, markdown_table, plain_table
from pcl_detect.evaluation.bootstrap import RESAMPLES
from pcl_detect.evaluation.comparison import Comparison, compare_predictions, shared_sections
from pcl_detect.pipeline.local_corpus import grade_of, local_corpus
from pcl_detect.pipeline.revisions import GOLD, Revision, read_revision


@dataclass(frozen=True)
class ComparisonReport:
    title: str
    # By model. One whose predictions are the same on both sides has only a note.
    comparisons: dict[str, Comparison]
    notes: list[str]


def compare(old_name: str, new_name: str, models: Sequence[str] = ()) -> ComparisonReport:
    """Each of `models` is a name, or OLD:NEW. Without any, those that both sides have."""
    old, new = read_revision(old_name), read_revision(new_name)
    gold = _gold(old, new)
    comparisons, not_rerun, notes = {}, [], []
    for model in models or sorted(old.predictions.keys() | new.predictions.keys()):
        before, _, after = model.partition(":")
        try:
            sides = _answers(old, before, gold), _answers(new, after or before, gold)
            if not shared_sections(gold, *sides):
                raise PclError("The two sides predict different subtasks.")
        except PclError as error:
            if models:
                raise
            notes.append(f"{model} is left out. {error}")
            continue
        if (after or before) == before and sides[0].equals(sides[1]):
            not_rerun.append(model)
        else:
            comparisons[model] = compare_predictions(gold, *sides)
    if not (comparisons or not_rerun):
        raise PclError(
            "\n".join(["No model can be compared. Pair two with --model OLD:NEW.", *notes])
        )
    notes += [
        f"{model}: not rerun, or no change reaches it. Its predictions are the same."
        for model in not_rerun
    ]
    if comparisons:
        notes.append(
            f"Intervals are 95%, from {RESAMPLES:,} paired resamples of articles. They cover the "
            "sample of paragraphs, not the training seed: training again can move a score as well."
        )
    return ComparisonReport(
        f"From {old.name} to {new.name}, on {len(gold):,} rows", comparisons, notes
    )


def _gold(old: Revision, new: Revision) -> pd.DataFrame:
    """Commits from before the labels were kept borrow the other side's."""
    kept = [side.gold for side in (new, old) if side.gold is not None]
    if not kept:
        raise PclError(f"Neither {old.name} nor {new.name} has {GOLD}. `dvc repro` writes it.")
    labels = [table.drop(columns="group").sort_index() for table in kept]
    if not labels[0].equals(labels[-1]):
        raise PclError(
            f"{old.name} and {new.name} were scored on different rows or labels (see {GOLD}), so "
            "their scores cannot be compared."
        )
    return kept[0]


def _answers(side: Revision, model: str, gold: pd.DataFrame) -> pd.DataFrame:
    if (table := side.predictions.get(model)) is None:
        raise PclError(f"{side.name} has no {model}, only {', '.join(side.predictions)}.")
    if set(table.index) != set(gold.index):
        raise PclError(f"In {side.name}, {model} was scored on other rows than those of {GOLD}.")
    return table.loc[gold.index]


def as_text(report: ComparisonReport, markdown: bool, list_rows: bool = False) -> str:
    changes, rows = [], []
    for model, comparison in report.comparisons.items():
        for name, each in comparison.changes.items():
            test = each.test
            figures = f"{each.old:.4f}", f"{each.new:.4f}", f"{test.change:+.4f}"
            interval = f"{test.low:+.4f} to {test.high:+.4f}"
            changes.append([model, name, *figures, interval, test.verdict])
        rows += [
            [model, section, str(fixed), str(comparison.broken[section])]
            for section, fixed in comparison.fixed.items()
        ]
    tables = [
        [["Model", "Metric", "Old", "New", "Change", "Interval", "Verdict"], *changes],
        [["Model", "Labels", "Rows fixed", "Rows broken"], *rows],
    ]
    if list_rows and report.comparisons:
        tables.append(_changed_rows(report))
    layout, prose = (markdown_table, escaped) if markdown else (plain_table, printable)
    shown = map(layout, tables) if report.comparisons else ()
    return "\n\n".join([prose(report.title), *shown, *map(prose, report.notes)])


def _changed_rows(report: ComparisonReport) -> list[list[str]]:
    corpus, table = local_corpus(), [["Model", "Labels", "Row", "Id", "Grade", "Keyword", "Text"]]
    for model, comparison in report.comparisons.items():
        if not comparison.rows.index.isin(corpus.index).all():
            raise PclError("--rows: the workspace holds another corpus than these runs scored.")
        for section, changes in comparison.rows.items():
            for key, change in changes[changes.ne("")].sort_values(kind="stable").items():
                row = corpus.loc[[str(key)]].iloc[0]
                about = [str(key), grade_of(row), row["keyword"], row["text"]]
                table.append([model, str(section), change, *about])
    return table

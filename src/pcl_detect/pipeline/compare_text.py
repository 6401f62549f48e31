"""What `pcl compare` prints."""

from collections.abc import Iterator

from pcl_detect.core.errors import PclError, printable
from pcl_detect.core.text_tables import escaped, markdown_table, plain_table
from pcl_detect.evaluation.bootstrap import RESAMPLES
from pcl_detect.evaluation.comparison import Change, Comparison
from pcl_detect.pipeline.compare import ComparisonReport
from pcl_detect.pipeline.local_corpus import grade_of, local_corpus

Table = list[list[str]]


def as_text(report: ComparisonReport, markdown: bool, list_rows: bool = False) -> str:
    judged = {name: each.held_out for name, each in report.models.items() if each.held_out}
    tables = [_changes(report)] if report.models else []
    if judged:
        tables += [_row_counts(judged), *([_changed_rows(judged)] if list_rows else [])]
    layout, prose = (markdown_table, escaped) if markdown else (plain_table, printable)
    return "\n\n".join([prose(report.title), *map(layout, tables), *map(prose, _notes(report))])


def _changes(report: ComparisonReport) -> Table:
    table = [["Model", "Metric", "Old", "New", "Change", "Interval", "Verdict"]]
    table[0] += ["Dev old", "Dev new", "Dev interval"]
    for model, each in report.models.items():
        for name, dev in each.dev.changes.items():
            cells = ["", "", "", "", "not judged"]
            if change := each.held_out and each.held_out.changes.get(name):
                old, new, interval = _figures(change)
                cells = [old, new, f"{change.test.change:+.4f}", interval, change.test.verdict]
            table.append([model, name, *cells, *_figures(dev)])
    return table


def _figures(change: Change) -> tuple[str, str, str]:
    interval = f"{change.test.low:+.4f} to {change.test.high:+.4f}"
    return f"{change.old:.4f}", f"{change.new:.4f}", interval


def _row_counts(judged: dict[str, Comparison]) -> Table:
    return [
        ["Model", "Labels", "Rows fixed", "Rows broken"],
        *(
            [model, section, str(len(fixed)), str(len(comparison.broken[section]))]
            for model, comparison in judged.items()
            for section, fixed in comparison.fixed.items()
        ),
    ]


def _changed_rows(judged: dict[str, Comparison]) -> Table:
    corpus, table = local_corpus(), [["Model", "Labels", "Row", "Id", "Grade", "Keyword", "Text"]]
    for model, comparison in judged.items():
        for section, fixed in comparison.fixed.items():
            for change, keys in (("broken", comparison.broken[section]), ("fixed", fixed)):
                for key in keys:
                    about = ["", "", ""]
                    if key in corpus.index:
                        row = corpus.loc[[key]].iloc[0]
                        about = [grade_of(row), row["keyword"], row["text"]]
                    # A row of a further corpus has that one's name before its id, and no text.
                    elif ":" not in key:
                        raise PclError(
                            "--rows: the workspace holds another corpus than these runs scored."
                        )
                    table.append([model, section, change, key, *about])
    return table


def _notes(report: ComparisonReport) -> Iterator[str]:
    yield from (f"{model} is left out. {reason}" for model, reason in report.left_out.items())
    yield from (f"{name} is not judged. {report.models[name].unjudged}" for name in report.unjudged)
    if report.not_rerun:
        yield f"Not rerun, or reached by no change: {', '.join(report.not_rerun)}."
    if not report.models:
        return
    yield (
        "Verdicts are on the held-out rows of train, and dev is only reported. Intervals are 95%, "
        f"from {RESAMPLES:,} paired resamples of articles."
    )
    by_seeds: dict[tuple[int, int], list[str]] = {}
    for name, each in report.models.items():
        by_seeds.setdefault(each.seeds, []).append(name)
    yield from (f"{', '.join(names)}: {_coverage(*seeds)}" for seeds, names in by_seeds.items())


def _coverage(old: int, new: int) -> str:
    if old == new == 1:
        return (
            "one seed, so the intervals cover the rows and not the training seed. To cover both, "
            "run each side with -S 'seed=[1,2,3]'."
        )
    counts = f"{old} seeds" if old == new else f"{old} and {new} seeds"
    lone = " The lone seed is taken to vary as the others do." if 1 in (old, new) else ""
    return f"means over {counts}, and the intervals cover the seeds as well as the rows.{lone}"

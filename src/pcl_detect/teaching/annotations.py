"""A labelled table's rows as text and class names, also where an annotation tool exported it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from pcl_detect.core.errors import PclError
from pcl_detect.core.output import is_stream
from pcl_detect.tables.flags import flag_of, plain_number
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import MissingColumnError, Row, Table, cell_text, same_name
from pcl_detect.teaching.classes import same_class

# Where Label Studio and Argilla keep a record's own columns.
_NESTS = ("data", "fields")
_ROWS_LOOKED_AT = 1000
_ACCEPT, _REJECT, _IGNORE = "accept", "reject", "ignore"


class AnnotatorAnswers(NamedTuple):
    # The classes that each annotator chose.
    given: list[list[str]]
    # What to call the row if there are none.
    otherwise: str = "having no label"


@contextmanager
def open_labels(source: Source, text_column: str) -> Iterator[Table]:
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(source, text_column))
        except MissingColumnError:
            if source.kind != "jsonl" or is_stream(source.path):
                raise
            table = stack.enter_context(open_table(source, ""))
            if not any(nest in table.columns for nest in _NESTS):
                raise
            table = _unnested(table)
        yield table


def _unnested(table: Table) -> Table:
    def lifted(row: Row) -> Row:
        return row | next((row[nest] for nest in _NESTS if isinstance(row.get(nest), dict)), {})

    rows = ((number, lifted(row)) for number, row in table.rows)
    top = list(islice(rows, _ROWS_LOOKED_AT))
    columns = list(dict.fromkeys(key for _, row in top for key in row))
    return replace(table, columns=columns, rows=chain(top, rows))


def answer_reader(
    table: Table, rows: Sequence[Row], label: str, positive: Sequence[str]
) -> Callable[[Row], AnnotatorAnswers]:
    """Each tool's export is known by keys that the tool always writes."""
    answered = [row for row in rows if row.get("answer")]
    if answered and all(map(_is_prodigys, answered)):
        return _prodigy(table, answered, positive)
    if any(isinstance(row.get("annotations"), list) for row in rows) and "data" in table.columns:
        return _label_studio(table, rows, label)
    flat = table.find(f"{label.removesuffix('.responses')}.responses")
    if flat and any(isinstance(row.get(flat), list) for row in rows):
        return lambda row: _argilla(table, _listed(row.get(flat)), row.get(f"{flat}.status"))
    if any(isinstance(row.get("responses"), dict) for row in rows):
        return _nested_argilla(table, rows, label)
    column = table.require(label)
    return lambda row: _answers(table, [row.get(column)])


def _is_prodigys(row: Row) -> bool:
    has_own_label = flag_of(cell_text(row.get("label"))) is not None
    return row.get("answer") in (_ACCEPT, _REJECT, _IGNORE) and not has_own_label


def _prodigy(
    table: Table, rows: Sequence[Row], positive: Sequence[str]
) -> Callable[[Row], AnnotatorAnswers]:
    """A row either offers options, or asks whether its `label` holds."""
    asked = sorted({table.text(row, "label") for row in rows if "accept" not in row})
    wanted = [name for name in asked if any(same_class(name, each) for each in positive)]
    if len(asked) > 1 and not wanted:
        raise PclError(
            f"{table.name} answers several questions: {_quoted(asked)}. Name the one that means "
            "PCL with --positive."
        )
    if asked and not positive:
        raise PclError(
            f"{table.name} holds Prodigy's answers to {_quoted(asked)}. Say which means PCL, with "
            "--positive accept or --positive reject."
        )

    def read(row: Row) -> AnnotatorAnswers:
        answer, question = row.get("answer"), table.text(row, "label")
        if not answer:
            return AnnotatorAnswers([])
        if answer == _IGNORE or (answer == _REJECT and "accept" in row):
            return AnnotatorAnswers([], f"Prodigy's answer {answer!r}")
        if "accept" in row:
            # Accepting a text with no option ticked says that none of them holds.
            return AnnotatorAnswers([_classes(table, row["accept"]) or ["none"]])
        if wanted and question not in wanted:
            return AnnotatorAnswers([], "answering another question")
        return AnnotatorAnswers([[question if wanted and answer == _ACCEPT else answer]])

    return read


def _label_studio(
    table: Table, rows: Sequence[Row], label: str
) -> Callable[[Row], AnnotatorAnswers]:
    def choices(row: Row) -> Iterator[tuple[str, Any]]:
        for annotation in _objects(row.get("annotations")):
            for result in _objects(annotation.get("result")):
                if result.get("type") == "choices" and not annotation.get("was_cancelled"):
                    yield str(result.get("from_name")), result.get("value")

    question = _question(table, [name for row in rows for name, _ in choices(row)], label)
    return lambda row: _answers(table, [value for name, value in choices(row) if name == question])


def _argilla(table: Table, responses: list[Any], statuses: Any) -> AnnotatorAnswers:
    states = chain(_listed(statuses), [None] * len(responses))
    paired = zip(responses, states, strict=False)
    submitted = [response for response, status in paired if status in ("submitted", None)]
    if responses and not submitted:
        return AnnotatorAnswers([], "being discarded or a draft in Argilla")
    return _answers(table, submitted)


def _nested_argilla(
    table: Table, rows: Sequence[Row], label: str
) -> Callable[[Row], AnnotatorAnswers]:
    def by_question(row: Row) -> Row:
        return responses if isinstance(responses := row.get("responses"), dict) else {}

    question = _question(table, [name for row in rows for name in by_question(row)], label)

    def read(row: Row) -> AnnotatorAnswers:
        responses = _objects(by_question(row).get(question))
        values, statuses = ([each.get(key) for each in responses] for key in ("value", "status"))
        return _argilla(table, values, statuses)

    return read


def _question(table: Table, asked: list[str], label: str) -> str:
    questions = sorted(set(asked))
    named = [name for name in questions if same_name(name, label)]
    if len(found := named or questions) > 1:
        raise PclError(
            f"{table.name} answers several questions: {_quoted(found)}. Name one with "
            "--label-column."
        )
    return next(iter(found), label)


def _answers(table: Table, cells: list[Any]) -> AnnotatorAnswers:
    return AnnotatorAnswers([classes for cell in cells if (classes := _classes(table, cell))])


def _classes(table: Table, cell: Any) -> list[str]:
    if isinstance(cell, dict) and "choices" in cell:
        cell = cell["choices"]
    names = (table.text({"class": each}, "class").strip() for each in _listed(cell))
    return [plain_number(name) for name in names if name]


def _listed(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [] if cell is None else [cell]


def _objects(cell: Any) -> list[Row]:
    return [each for each in _listed(cell) if isinstance(each, dict)]


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:10])

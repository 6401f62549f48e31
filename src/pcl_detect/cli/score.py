import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    Encoding,
    HeaderRow,
    InputFormat,
    Missing,
    Prefix,
    Quoting,
    Records,
    Sheet,
)


@app.command()
def score(
    predictions: Annotated[
        Path, Argument(help="A table, task1.txt, task2.txt, or their folder or zip.")
    ],
    gold: Annotated[Path, Argument(help="The true labels, in any of those forms.")],
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="The gold PCL column. [default: label, or pcl]")
    ] = None,
    order: Annotated[
        Literal["gold", "id"] | None,
        Option(
            case_sensitive=False,
            help="The order of rows that have no id: the gold file's, or by ascending id. "
            "[default: gold]",
        ),
    ] = None,
    prefix: Prefix = "",
    encoding: Encoding = "utf-8",
    missing: Missing = None,
    input_format: InputFormat = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    quoting: Quoting = True,
    records: Records = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print the shared task's official measures.

    --input-format, --sheet, --header-row, --no-quoting and --records describe GOLD only.
    """
    from pcl_detect.evaluation.answer_files import score
    from pcl_detect.tables.read import Source

    absent = tuple(missing or ())
    key = Source(
        gold,
        encoding,
        input_format,
        sheet,
        header_row=header_row,
        quoting=quoting,
        missing=absent,
        records=records,
    )
    report = score(Source(predictions, encoding, missing=absent), key, label_column, prefix, order)
    if as_json:
        print(json.dumps(report, indent=2))
        return
    for section, values in report.items():
        for name, value in values.items():
            print(f"{section + '.' + name:<39} {_shown(value)}")


def _shown(value: float | list[float]) -> str:
    if isinstance(value, list):
        return " to ".join(map(_shown, value))
    return str(value) if isinstance(value, int) else f"{value:.4f}"

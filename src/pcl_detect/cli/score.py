import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    Encoding,
    Prefix,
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
    prefix: Prefix = "",
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print the shared task's official measures."""
    from pcl_detect.commands.score import score
    from pcl_detect.tables.read import Source

    report = score(
        Source(predictions, encoding), Source(gold, encoding, sheet=sheet), label_column, prefix
    )
    if as_json:
        print(json.dumps(report, indent=2))
        return
    for section, values in report.items():
        for name, value in values.items():
            print(f"{section + '.' + name:<40}{value:.4f}")

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    DEFAULT_MODEL,
    Device,
    Encoding,
    HeaderRow,
    InputFormat,
    Missing,
    Quoting,
    Records,
    Sheet,
)


@app.command()
def train(
    labels: Annotated[
        list[Path],
        Argument(
            metavar="LABELS...", help="Tables of text and label, where 1 is PCL and 0 is not."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    parent: Annotated[
        Path, Option("--from", metavar="DETECTOR", help="The detector to start from.")
    ] = DEFAULT_MODEL,
    text_column: Annotated[str, Option(metavar="NAME", help="In any letter case.")] = "text",
    label_column: Annotated[str, Option(metavar="NAME", help="In any letter case.")] = "label",
    group: Annotated[
        str | None,
        Option(metavar="NAME", help="A column, such as the article, whose rows stay together."),
    ] = None,
    input_format: InputFormat = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    quoting: Quoting = True,
    missing: Missing = None,
    records: Records = None,
    device: Device = "auto",
) -> None:
    """Teach a detector with your own labels."""
    from pcl_detect import train_detector
    from pcl_detect.tables.read import Source

    reading = partial(Source, header_row=header_row, quoting=quoting, records=records)
    sources = [
        reading(path, encoding, input_format, sheet, missing=tuple(missing or ()))
        for path in labels
    ]
    report = train_detector(
        sources,
        output,
        parent=parent,
        text_column=text_column,
        label_column=label_column,
        group=group,
        device=device,
    )
    print(report)

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    DEFAULT_MODEL,
    Device,
)
from pcl_detect.cli.table_options import TableOptions, with_table_options


@app.command()
@with_table_options
def train(
    labels: Annotated[
        list[Path],
        Argument(
            metavar="LABELS...", help="Tables of text and label, where 1 is PCL and 0 is not."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    parent: Annotated[
        str, Option("--from", metavar="DETECTOR", help="The detector to start from.")
    ] = DEFAULT_MODEL,
    text_column: Annotated[str, Option(metavar="NAME", help="In any letter case.")] = "text",
    label_column: Annotated[str, Option(metavar="NAME", help="In any letter case.")] = "label",
    group: Annotated[
        str | None,
        Option(metavar="NAME", help="A column, such as the article, whose rows stay together."),
    ] = None,
    device: Device = "auto",
    *,
    reading: TableOptions,
) -> None:
    """Teach a detector with your own labels."""
    from pcl_detect import train_detector

    report = train_detector(
        list(map(reading.source, labels)),
        output,
        parent=parent,
        text_column=text_column,
        label_column=label_column,
        group=group,
        device=device,
    )
    print(report)

from pathlib import Path
from typing import Annotated

from typer import Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    Encoding,
    Force,
    HeaderRow,
    InputFormat,
    Missing,
    Quoting,
    Records,
    Sheet,
)
from pcl_detect.cli.sample import By, LabelColumn, Output, Scored, ScoredColumn, ScoredPrefix


@app.command()
def prevalence(
    scored: Scored,
    labels: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The rows of pcl sample, labelled. Repeats.")
    ] = None,
    by: By = None,
    group: Annotated[
        str | None,
        Option(metavar="NAME", help="The article's column; its paragraphs count as a cluster."),
    ] = None,
    output: Output = Path("-"),
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the shares, as PNG, SVG or PDF.")
    ] = None,
    force: Force = False,
    label_column: LabelColumn = "label",
    labels_encoding: Annotated[
        str, Option(metavar="NAME", help="Of the labels, such as cp1252.")
    ] = "utf-8",
    labels_sheet: Annotated[
        str | None, Option(metavar="NAME", help="The sheet that holds the labels.")
    ] = None,
    text_column: ScoredColumn = "text",
    prefix: ScoredPrefix = "",
    input_format: InputFormat = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    quoting: Quoting = True,
    missing: Missing = None,
    records: Records = None,
) -> None:
    """Estimate each group's share of PCL, with an interval."""
    from pcl_detect.prevalence.archive import Columns
    from pcl_detect.prevalence.share_file import prevalence
    from pcl_detect.tables.read import Source

    source = Source(
        scored,
        encoding,
        input_format,
        sheet,
        header_row=header_row,
        quoting=quoting,
        missing=tuple(missing or ()),
        records=records,
    )
    prevalence(
        source,
        Columns(tuple(by or ()), group, text_column if labels else None, prefix),
        output,
        labels=[
            Source(path, labels_encoding, sheet=labels_sheet, missing=source.missing)
            for path in labels or ()
        ],
        label_column=label_column,
        plot=plot,
        force=force,
    )

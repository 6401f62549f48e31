from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    Device,
    Encoding,
    FindKeywords,
    Input,
    InputFormat,
    KeywordColumn,
    Model,
    Prefix,
    Sheet,
    TextColumn,
)


@app.command()
def predict(
    file: Input,
    model: Model,
    output: Annotated[
        Path, Option("--output", "-o", help="A file, or a folder for semeval; - prints it.")
    ] = Path("-"),
    output_format: Annotated[
        Literal["csv", "tsv", "jsonl", "parquet", "semeval"] | None,
        Option("--format", case_sensitive=False, help="[default: by the output's suffix]"),
    ] = None,
    text_column: TextColumn = "text",
    keyword_column: KeywordColumn = None,
    find_keywords: FindKeywords = True,
    input_format: InputFormat = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    prefix: Prefix = "",
    device: Device = "auto",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
    ] = None,
) -> None:
    """Add labels and scores to each row of a file."""
    from pcl_detect.commands.predict import predict
    from pcl_detect.commands.texts import TextInput
    from pcl_detect.tables.read import Source

    source = Source(file, encoding, input_format, sheet)
    predict(
        TextInput(source, text_column, keyword_column, find_keywords),
        model,
        output,
        output_format=output_format,
        prefix=prefix,
        device=device,
        scheduler=scheduler,
    )

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    DEFAULT_MODEL,
    Device,
    FindKeywords,
    Force,
    Inputs,
    KeywordColumn,
    Model,
    Prefix,
    Split,
    TextColumn,
    Threshold,
)
from pcl_detect.cli.table_options import TableOrDocumentOptions, with_table_options


@app.command()
@with_table_options
def predict(
    files: Inputs,
    model: Model = DEFAULT_MODEL,
    output: Annotated[
        Path, Option("--output", "-o", help="A file, or a folder for semeval; - prints it.")
    ] = Path("-"),
    output_format: Annotated[
        Literal["csv", "tsv", "jsonl", "parquet", "xlsx", "semeval"] | None,
        Option("--format", case_sensitive=False, help="[default: by the output's suffix]"),
    ] = None,
    force: Force = False,
    threshold: Threshold = None,
    split: Split = None,
    text_column: TextColumn = "text",
    keyword_column: KeywordColumn = None,
    find_keywords: FindKeywords = True,
    prefix: Prefix = "",
    device: Device = "auto",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
    ] = None,
    *,
    reading: TableOrDocumentOptions,
) -> None:
    """Add labels and scores to each row of a table, or each paragraph of documents."""
    from pcl_detect.predicting.document_rows import table_or_documents
    from pcl_detect.predicting.predict import predict
    from pcl_detect.predicting.texts import TextInput

    source = reading.source(files[0])
    table = TextInput(source, text_column, keyword_column, find_keywords, split, prefix + "piece")
    predict(
        table_or_documents(table, files),
        model,
        output,
        output_format=output_format,
        prefix=prefix,
        threshold=threshold,
        device=device,
        scheduler=scheduler,
        force=force,
    )

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from pcl_detect.cli.app import app
from pcl_detect.cli.options import (
    DEFAULT_MODEL,
    Device,
    Encoding,
    FindKeywords,
    Force,
    HeaderRow,
    Inputs,
    KeywordColumn,
    Missing,
    Model,
    Prefix,
    Quoting,
    Records,
    Sheet,
    Split,
    TableOrDocumentFormat,
    TextColumn,
    Threshold,
)


@app.command()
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
    input_format: TableOrDocumentFormat = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    quoting: Quoting = True,
    missing: Missing = None,
    records: Records = None,
    prefix: Prefix = "",
    device: Device = "auto",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
    ] = None,
) -> None:
    """Add labels and scores to each row of a table, or each paragraph of documents."""
    from pcl_detect.predicting.document_rows import DocumentInput, is_documents
    from pcl_detect.predicting.predict import predict
    from pcl_detect.predicting.texts import TextInput
    from pcl_detect.tables.read import Source

    source = Source(
        files[0],
        encoding,
        input_format,
        sheet,
        header_row=header_row,
        quoting=quoting,
        missing=tuple(missing or ()),
        records=records,
        by_line=split == "lines",
    )
    settings = (source, text_column, keyword_column, find_keywords, split, prefix + "piece")
    as_documents = files[1:] or is_documents(source)
    predict(
        DocumentInput(*settings, paths=files) if as_documents else TextInput(*settings),
        model,
        output,
        output_format=output_format,
        prefix=prefix,
        threshold=threshold,
        device=device,
        scheduler=scheduler,
        force=force,
    )

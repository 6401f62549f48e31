from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from pcl_detect.cli import options
from pcl_detect.cli.app import app


@app.command()
def explain(
    files: options.Inputs,
    model: options.Model,
    output: Annotated[Path, Option("--output", "-o", help="The HTML page to write.")],
    threshold: options.Threshold = None,
    order: Annotated[
        Literal["score", "document"], Option(case_sensitive=False, help="Of the paragraphs.")
    ] = "score",
    split: options.Split = None,
    text_column: options.TextColumn = "text",
    keyword_column: options.KeywordColumn = None,
    find_keywords: options.FindKeywords = True,
    input_format: options.TableOrDocumentFormat = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    quoting: options.Quoting = True,
    missing: options.Missing = None,
    records: options.Records = None,
    device: options.Device = "auto",
) -> None:
    """Write a page of paragraphs, with marked clauses and advice."""
    from pcl_detect.commands.document_rows import DocumentInput, is_documents
    from pcl_detect.commands.explain import explain
    from pcl_detect.commands.texts import TextInput
    from pcl_detect.documents import document_format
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
    settings = (source, text_column, keyword_column, find_keywords, split)
    # A text file is a draft here, so that its paragraphs are those of `pcl check`.
    is_draft = document_format(files[0]) and not (input_format or split)
    as_documents = files[1:] or is_draft or is_documents(source)
    given = DocumentInput(*settings, paths=files) if as_documents else TextInput(*settings)
    explain(given, model, output, threshold=threshold, order=order, device=device)

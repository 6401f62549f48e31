from pathlib import Path
from typing import Annotated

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
    Sheet,
    TextColumn,
)


@app.command()
def explain(
    file: Input,
    model: Model,
    output: Annotated[Path, Option("--output", "-o", help="The HTML page to write.")],
    text_column: TextColumn = "text",
    keyword_column: KeywordColumn = None,
    find_keywords: FindKeywords = True,
    input_format: InputFormat = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    device: Device = "auto",
) -> None:
    """Write a page of ranked, highlighted paragraphs."""
    from pcl_detect.commands.explain import explain
    from pcl_detect.commands.texts import TextInput
    from pcl_detect.tables.read import Source

    source = Source(file, encoding, input_format, sheet)
    explain(TextInput(source, text_column, keyword_column, find_keywords), model, output, device)

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from pcl_detect.cli import options
from pcl_detect.cli.app import app
from pcl_detect.cli.draft_options import Accept, Exclude, Skip, VerdictsFile


@app.command()
def explain(
    files: options.Inputs,
    output: Annotated[
        Path,
        Option("--output", "-o", help="The .html page to write, or a .docx copy with comments."),
    ],
    model: options.Model = options.DEFAULT_MODEL,
    threshold: options.Threshold = None,
    order: Annotated[
        Literal["score", "document"], Option(case_sensitive=False, help="Of the paragraphs.")
    ] = "score",
    verdicts: VerdictsFile = None,
    accept: Accept = False,
    exclude: Exclude = None,
    skip: Skip = None,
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
    """Write a page of paragraphs with marked clauses and advice, or comments in a Word file."""
    from pcl_detect.predicting.texts import TextInput
    from pcl_detect.reports.drafts import Drafts
    from pcl_detect.reports.explain import choose_input, explain
    from pcl_detect.reports.reviewing import Acceptance, Reviewer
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
    given = choose_input(
        TextInput(source, text_column, keyword_column, find_keywords, split),
        Drafts(files, encoding, input_format, exclude or (), [each.kind for each in skip or ()]),
    )
    reviewer = Reviewer(model, device, threshold, find_keywords)
    explain(given, reviewer, Acceptance(verdicts, accept=accept), output, order)

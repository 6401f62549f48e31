"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from pcl_detect.detector.names import STARTER

Inputs = Annotated[
    list[Path],
    Argument(
        metavar="INPUT...",
        help="One table (CSV, TSV, JSON, Parquet or xlsx), or documents (Word, PDF, HTML, "
        "Markdown or text) and folders of them; - for standard input.",
    ),
]
Model = Annotated[
    Path,
    Option(
        metavar="DETECTOR",
        envvar="PCL_MODEL",
        help="A detector's name, or its folder, such as data/models/phrases.",
    ),
]
DEFAULT_MODEL = Path(STARTER)
TextColumn = Annotated[str, Option(metavar="NAME", help="The column to score, in any letter case.")]
KeywordColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="Each text's keyword or context. [default: keyword, if present]"),
]
FindKeywords = Annotated[bool, Option(help="Look for a keyword in each text that is given none.")]
TableFormat = Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "txt"]
InputFormat = Annotated[
    TableFormat | None, Option(case_sensitive=False, help="[default: by the file's suffix]")
]
TableOrDocumentFormat = Annotated[
    Literal[TableFormat, "docx", "pdf", "html", "markdown", "rst"] | None,
    Option(case_sensitive=False, help="[default: by the file's suffix]"),
]
Encoding = Annotated[str, Option(metavar="NAME", help="Of text files, such as cp1252 or utf-16.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet to read.")]
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], Option(help="Where a transformer runs.")]
Force = Annotated[
    bool, Option("--force", help="Replace a file that this command did not write, or was edited.")
]
Prefix = Annotated[str, Option(metavar="TEXT", help="Put before the predicted columns' names.")]
Threshold = Annotated[
    float | None,
    Option(min=0, max=1, metavar="SCORE", help="Flag scores from this up. [default: as tuned]"),
]
HeaderRow = Annotated[
    int | None,
    Option(
        min=0,
        metavar="N",
        help="The header's row; 0 for none, which names the columns column_1, column_2 and so on. "
        "[default: the first that can be]",
    ),
]
Quoting = Annotated[
    bool, Option(help='Whether a " at the start of a CSV or TSV cell opens a quoted cell.')
]
Missing = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="A cell that means no value, such as NA. May be repeated."),
]
Records = Annotated[
    str | None, Option(metavar="KEY", help="Where a JSON file keeps its rows, such as data.items.")
]
Split = Annotated[
    Literal["paragraphs", "lines"] | None,
    Option(case_sensitive=False, help="Give each such piece of a text its own row."),
]

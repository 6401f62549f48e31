"""The `pcl` command. Each command imports its work when it runs, so that help is instant."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from pcl_detect.errors import PclError, exit_on_error

app = typer.Typer(
    help="Detect patronizing and condescending language (PCL).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Input = Annotated[
    Path,
    Argument(
        metavar="INPUT", help="CSV, TSV, JSON Lines, Parquet, xlsx or text; - for standard input."
    ),
]
Model = Annotated[Path, Option(metavar="DIR", help="A detector, such as data/models/roberta.")]
TextColumn = Annotated[str, Option(metavar="NAME", help="The column to score, in any letter case.")]
KeywordColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="Each text's keyword or context. [default: keyword, if present]"),
]
FindKeywords = Annotated[bool, Option(help="Look for a keyword in each text that is given none.")]
InputFormat = Annotated[
    Literal["csv", "tsv", "jsonl", "parquet", "xlsx", "txt"] | None,
    Option(case_sensitive=False, help="[default: by the file's suffix]"),
]
Encoding = Annotated[str, Option(metavar="NAME", help="Of text files, such as cp1252 or utf-16.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet to read.")]
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], Option(help="Where a transformer runs.")]
Prefix = Annotated[str, Option(metavar="TEXT", help="Put before the predicted columns' names.")]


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


@app.command()
def score(
    predictions: Annotated[
        Path, Argument(help="A table, task1.txt, task2.txt, or their folder or zip.")
    ],
    gold: Annotated[Path, Argument(help="The true labels, in any of those forms.")],
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="The gold PCL column. [default: label, or pcl]")
    ] = None,
    prefix: Prefix = "",
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print the shared task's official measures."""
    from pcl_detect.commands.score import score
    from pcl_detect.tables.read import Source

    report = score(
        Source(predictions, encoding), Source(gold, encoding, sheet=sheet), label_column, prefix
    )
    if as_json:
        print(json.dumps(report, indent=2))
        return
    for section, values in report.items():
        for name, value in values.items():
            print(f"{section + '.' + name:<40}{value:.4f}")


@app.command()
def compare(
    old: Annotated[str, Argument(metavar="REV", help="A commit, an experiment, or workspace.")],
    new: Annotated[str, Argument(metavar="[REV]", help="What to judge against it.")] = "workspace",
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="NAME", help="Only this model; OLD:NEW pairs two. Repeatable."),
    ] = None,
    markdown: Annotated[bool, Option("--md", help="Print Markdown.")] = False,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Fail if average precision fell beyond noise.")
    ] = False,
) -> None:
    """Tell a change in the dev scores from noise."""
    from pcl_detect.commands.compare import as_text, compare

    report = compare(old, new, models or ())
    print(as_text(report, markdown))
    worse = [model for model, comparison in report.comparisons.items() if comparison.is_worse]
    if fail_if_worse and worse:
        raise PclError(f"Average precision is worse for {', '.join(worse)}.")


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    models: Annotated[str, Option(metavar="NAMES", help="The models to train.")] = "svm,minilm",
) -> None:
    """Lay out a pipeline project that runs on the bundled sample."""
    from pcl_detect.commands.init import init

    init(folder, list(dict.fromkeys(models.replace(",", " ").split())) or [models])
    print(
        f"Made a project in {folder}. Run `dvc repro` there, and commit it before `dvc exp run`.\n"
        "It trains on the model-written sample until you change `corpus` in params.yaml."
    )


def main() -> None:
    with exit_on_error():
        app(prog_name="pcl")

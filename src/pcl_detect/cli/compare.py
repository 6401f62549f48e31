from contextlib import nullcontext
from typing import Annotated

from typer import Argument, Option

from pcl_detect.cli.app import app
from pcl_detect.core.errors import PclError
from pcl_detect.reports.status import exit_as_failed_on_error


@app.command()
def compare(
    old: Annotated[str, Argument(metavar="REV", help="A commit, an experiment, or workspace.")],
    new: Annotated[str, Argument(metavar="[REV]", help="What to judge against it.")] = "workspace",
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="NAME", help="Only this model; OLD:NEW pairs two. Repeatable."),
    ] = None,
    markdown: Annotated[bool, Option("--md", help="Print Markdown.")] = False,
    rows: Annotated[
        bool, Option("--rows", help="List the rows fixed and broken, with their text.")
    ] = False,
    fail_if_worse: Annotated[
        bool,
        Option(
            "--fail-if-worse",
            help="Exit 1 if average precision fell beyond noise, and 2 on an error.",
        ),
    ] = False,
) -> None:
    """Tell a change in the dev scores from noise."""
    # As a gate, it keeps status 1 for "worse".
    with exit_as_failed_on_error() if fail_if_worse else nullcontext():
        from pcl_detect.pipeline.compare import as_text, compare

        report = compare(old, new, models or ())
        print(as_text(report, markdown, rows))
    worse = [model for model, comparison in report.comparisons.items() if comparison.is_worse]
    if fail_if_worse and worse:
        raise PclError(f"Average precision is worse for {', '.join(worse)}.")

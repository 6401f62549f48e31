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
        bool, Option("--rows", help="List the held-out rows fixed and broken, with their text.")
    ] = False,
    fail_if_worse: Annotated[
        bool,
        Option(
            "--fail-if-worse",
            help="Exit 1 if held-out average precision fell beyond noise, and 2 if that cannot "
            "be judged.",
        ),
    ] = False,
) -> None:
    """Tell a change in the scores from noise, on the held-out rows of train."""
    # As a gate, it keeps status 1 for "worse".
    with exit_as_failed_on_error() if fail_if_worse else nullcontext():
        from pcl_detect.pipeline.compare import compare
        from pcl_detect.pipeline.compare_text import as_text

        report = compare(old, new, models or ())
        print(as_text(report, markdown, rows))
        if fail_if_worse and report.unjudged and not report.worse:
            raise PclError(f"There is no verdict on {', '.join(report.unjudged)}.")
    if fail_if_worse and report.worse:
        raise PclError(f"Held-out average precision is worse for {', '.join(report.worse)}.")

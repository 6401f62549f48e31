import sys
import traceback
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from pcl_detect.cli.app import app
from pcl_detect.cli.draft_options import Accept, Exclude, Skip, VerdictsFile
from pcl_detect.cli.options import DEFAULT_MODEL, Device, Encoding, Model, Threshold
from pcl_detect.core.errors import exit_on_error

FLAGGED, FAILED = 1, 2


@app.command()
def check(
    files: Annotated[
        list[Path],
        Argument(help="Word, PDF, HTML, Markdown or text files, or folders; - for standard input."),
    ],
    model: Model = DEFAULT_MODEL,
    threshold: Threshold = None,
    output_format: Annotated[
        Literal["text", "json", "github", "sarif"],
        Option("--format", case_sensitive=False, help="How to print."),
    ] = "text",
    strict: Annotated[
        bool, Option("--strict", help="Fail if a draft has prose that could not be read.")
    ] = False,
    verdicts: VerdictsFile = None,
    accept: Accept = False,
    exclude: Exclude = None,
    skip: Skip = None,
    input_format: Annotated[
        Literal["docx", "pdf", "html", "markdown", "rst", "txt"] | None,
        Option(case_sensitive=False, help="[default: by the file's suffix]"),
    ] = None,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
) -> None:
    """List the phrases to change in drafts, as a linter does.

    The exit status is 1 if anything is flagged, and 2 if anything could not be checked.
    """
    # Any other command fails with status 1, which here would pass for a finding.
    try:
        with exit_on_error():
            from pcl_detect.reports.check import check
            from pcl_detect.reports.drafts import Drafts
            from pcl_detect.reports.reviewing import Acceptance, Reviewer

            kinds = [each.kind for each in skip or ()]
            report = check(
                Drafts(files, encoding, input_format, exclude or (), kinds),
                Reviewer(model, device, threshold),
                Acceptance(verdicts, accept=accept),
                strict=strict,
                output_format=output_format,
            )
    except SystemExit as end:
        if not isinstance(end.code, str):
            raise
        print(end.code, file=sys.stderr)
        raise Exit(FAILED) from None
    except Exception:
        traceback.print_exc()
        raise Exit(FAILED) from None
    raise Exit(FAILED if report.failed else FLAGGED if report.findings else 0)

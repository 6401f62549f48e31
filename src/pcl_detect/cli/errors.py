from typing import Annotated

from typer import Option

from pcl_detect.cli.app import app


@app.command()
def errors(
    model: Annotated[
        str, Option("--model", metavar="NAME", envvar="PCL_MODEL", help="A model of this project.")
    ],
    label: Annotated[str | None, Option(help="A category, in place of pcl.")] = None,
    count: Annotated[int, Option(min=1, help="How many false alarms, and how many misses.")] = 10,
    markdown: Annotated[bool, Option("--md", help="Print Markdown.")] = False,
) -> None:
    """List a model's most confident mistakes on validation."""
    from pcl_detect.core.text_tables import markdown_table, plain_table
    from pcl_detect.pipeline.mistakes import mistakes

    print((markdown_table if markdown else plain_table)(mistakes(model, label, count)))

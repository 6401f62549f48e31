"""The application that each command joins."""

import typer

app = typer.Typer(
    help="Detect patronizing and condescending language (PCL).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

"""The application that each command joins."""

from typing import Annotated

import typer

from pcl_detect.core.process import installed_version, set_up_process

app = typer.Typer(
    help="Detect patronizing and condescending language (PCL).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pcl {installed_version()}")
        raise typer.Exit


@app.callback()
def _common_options(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    set_up_process()

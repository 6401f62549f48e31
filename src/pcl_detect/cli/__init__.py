"""The `pcl` command: a module per subcommand, which holds its options.

Each imports its work only when it runs, so that help is instant.
"""

from importlib import import_module
from pkgutil import iter_modules

from pcl_detect.cli.app import app
from pcl_detect.core.errors import exit_on_error
from pcl_detect.core.process import collect_garbage_seldom

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")

__all__ = ["app", "main"]


def main() -> None:
    collect_garbage_seldom()
    with exit_on_error():
        app(prog_name="pcl")

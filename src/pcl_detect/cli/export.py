from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pcl_detect.cli.app import app
from pcl_detect.core.errors import printable


@app.command()
def export(
    model: Annotated[str, Argument(metavar="MODEL", help="A detector's name or folder.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    int8: Annotated[
        bool, Option("--int8", help="Round the weights: faster, a little less exact.")
    ] = False,
) -> None:
    """Write a detector as ONNX, which runs without torch."""
    from pcl_detect.training.export.folder import export_detector

    export_detector(model, output, int8=int8)
    print(printable(f"Wrote {output}. Use it wherever --model takes a detector."))

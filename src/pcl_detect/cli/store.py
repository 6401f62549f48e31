from typing import Annotated

from typer import Exit, Option

from pcl_detect.cli.app import app


@app.command()
def store(
    prune: Annotated[
        bool, Option("--prune", help="Remove unfinished work, and states that no entry uses.")
    ] = False,
) -> None:
    """List the downloads, encoder states and unfinished work that this project keeps."""
    import subprocess
    import sys

    from pcl_detect.core.errors import PclError
    from pcl_detect.pipeline.local_corpus import project_root

    if not ((root := project_root()) / "stages/store.py").is_file():
        raise PclError("This project's stages are older than `pcl store`.")
    # Keys depend on the code, and the project's own may differ from the installed package's.
    command = [sys.executable, "-m", "stages.store", *["--prune"] * prune]
    raise Exit(subprocess.run(command, cwd=root, check=False).returncode)

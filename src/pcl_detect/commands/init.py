"""`pcl init`"""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pcl_detect.errors import PclError
from pcl_detect.params import params_yaml

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the project's files inside the package; a checkout has them at its root.
TEMPLATE = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parents[1]
FILES = (
    *("dvc.yaml", ".dvcignore", ".gitattributes", ".gitignore"),
    *("data/README.md", "notes/README.md", "metrics/out_of_fold/README.md"),
)
FOLDERS = ("stages", "sample")
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def init(target: Path, models: Sequence[str]) -> None:
    """Lay out a git and DVC project that trains `models` on the sample."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise PclError(f"{target} is not empty. Name a new or empty folder.")
    if not shutil.which("git"):
        raise PclError("A pipeline project needs git, which is not on PATH.")
    yaml = params_yaml()
    params = yaml.load(TEMPLATE / "params.yaml")
    if unknown := [name for name in models if name not in params["model"]]:
        raise PclError(f"The model {unknown[0]!r} is not one of {', '.join(params['model'])}.")
    params["models"][:] = models
    params["corpus"]["source"] = "sample"

    target.mkdir(parents=True, exist_ok=True)
    skipped = shutil.ignore_patterns("__pycache__", "_project")
    for name in FILES:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(TEMPLATE / name, target / name)
    for name in FOLDERS:
        shutil.copytree(TEMPLATE / name, target / name, ignore=skipped)
    # The stages depend on the library's files, so the project versions its own copy of them.
    shutil.copytree(PACKAGE, target / "src" / PACKAGE.name, ignore=skipped)
    yaml.dump(params, target / "params.yaml")
    (target / ".dvc").mkdir()
    (target / ".dvc/config").write_text(DVC_CONFIG, encoding="utf-8")
    (target / ".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n", encoding="utf-8")
    subprocess.run(["git", "init", "--quiet"], cwd=target, check=True)

"""`pcl init`"""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pcl_detect.core.errors import PclError, require_library
from pcl_detect.core.output import output_folder
from pcl_detect.core.params import params_yaml

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the project's files inside the package; a checkout has them at its root.
TEMPLATE = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parents[1]
FILES = (
    *("dvc.yaml", ".dvcignore", ".gitattributes", ".gitignore"),
    *("data/README.md", "notes/README.md", "metrics/out_of_fold/README.md"),
    # The page that params.yaml cites, and those that it cites for the meaning of a key.
    *("docs/params.md", "docs/data.md", "docs/method.md", "docs/pipeline.md", "docs/train.md"),
)
FOLDERS = ("stages", "sample", "starter")
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def init(target: Path, models: Sequence[str]) -> None:
    """Lay out a git and DVC project that trains `models` on the sample."""
    require_library("dvc")
    if target.exists() and (not target.is_dir() or any(map(_is_content, target.iterdir()))):
        raise PclError(f"{target} is not empty. Name a new or empty folder.")
    if not shutil.which("git"):
        raise PclError("A pipeline project needs git, which is not on PATH.")
    yaml = params_yaml()
    params = yaml.load(TEMPLATE / "params.yaml")
    if unknown := [name for name in models if name not in params["model"]]:
        raise PclError(f"The model {unknown[0]!r} is not one of {', '.join(params['model'])}.")
    params["models"][:] = models
    params["corpus"]["source"] = "sample"

    with output_folder(target) as draft:
        _copy_template(draft)
        yaml.dump(params, draft / "params.yaml")
        if not _tracked_by_a_repository(target):
            _start_repository(draft)


def _is_content(path: Path) -> bool:
    """A repository with no files yet is empty, as is a folder where a run was cut off."""
    return path.name != ".git" and not path.name.startswith(".partial-")


def _tracked_by_a_repository(target: Path) -> bool:
    """DVC cannot work in a folder that git ignores, so such a folder needs its own repository."""
    if (target / ".git").exists():
        return True
    target = target.resolve()
    existing = target if target.is_dir() else target.parent
    # 0 means ignored, and 128 outside any repository.
    return _git(existing, "check-ignore", "--quiet", str(target / "dvc.yaml")).returncode == 1


def _start_repository(folder: Path) -> None:
    if (done := _git(folder, "init", "--quiet")).returncode:
        raise PclError(f"git init failed: {done.stderr.strip()}")


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def _copy_template(target: Path) -> None:
    target.mkdir()
    skipped = shutil.ignore_patterns("__pycache__", "_project")
    for name in FILES:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(TEMPLATE / name, target / name)
    for name in FOLDERS:
        shutil.copytree(TEMPLATE / name, target / name, ignore=skipped)
    # The stages depend on the library's files, so the project versions its own copy of them.
    shutil.copytree(PACKAGE, target / "src" / PACKAGE.name, ignore=skipped)
    (target / ".dvc").mkdir()
    (target / ".dvc/config").write_text(DVC_CONFIG, encoding="utf-8")
    (target / ".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n", encoding="utf-8")

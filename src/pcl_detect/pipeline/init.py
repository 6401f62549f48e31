"""`pcl init`: laying out a new pipeline project."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML

from pcl_detect.core.errors import PclError, require_library
from pcl_detect.core.output import new_folder
from pcl_detect.pipeline.git import git

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the project's files inside the package; a checkout has them at its root.
TEMPLATE = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parents[1]
WORKFLOW = ".github/workflows/review.yml"
FILES = (
    *("dvc.yaml", ".dvcignore", ".gitattributes", ".gitignore"),
    # The review of a pull request, and the versions that it installs.
    *(WORKFLOW, "constraints.txt"),
    *("data/README.md", "notes/README.md", "metrics/out_of_fold/README.md"),
    # The page that params.yaml cites, and those that it cites for the meaning of a key.
    *("docs/params.md", "docs/data.md", "docs/method.md", "docs/pipeline.md", "docs/train.md"),
    *("docs/experiments.md", "docs/semeval-study.md", "docs/glossary.md"),
)
FOLDERS = ("stages", "sample", "starter")
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def init(target: Path, models: Sequence[str]) -> None:
    """Lay out a git and DVC project that trains `models` on the sample."""
    require_library("dvc")
    if not shutil.which("git"):
        raise PclError("A pipeline project needs git, which is not on PATH.")
    # The round-trip loader keeps the comments, and spells the rest as `dvc exp run -S` will.
    yaml = YAML()
    params = yaml.load(TEMPLATE / "params.yaml")
    if unknown := [name for name in models if name not in params["model"]]:
        raise PclError(f"The model {unknown[0]!r} is not one of {', '.join(params['model'])}.")
    params["models"][:] = models
    params["corpus"]["source"] = "sample"

    with new_folder(target) as draft:
        _copy_template(draft)
        yaml.dump(params, draft / "params.yaml")
        if not _tracked_by_a_repository(target):
            _start_repository(draft)


def _tracked_by_a_repository(target: Path) -> bool:
    """DVC cannot work in a folder that git ignores, so such a folder needs its own repository."""
    if (target / ".git").exists():
        return True
    # The status is 0 if git ignores the file, and 128 outside any repository.
    return git("check-ignore", "--quiet", "dvc.yaml", folder=target).status == 1


def _start_repository(folder: Path) -> None:
    if (done := git("init", "--quiet", folder=folder)).status:
        raise PclError(f"git init failed: {done.error}")


def _copy_template(target: Path) -> None:
    for name in (*FILES, *FOLDERS):
        _copy(TEMPLATE / name, target / name)
    # The stages depend on the library's files, so the project versions its own copy of them.
    _copy(PACKAGE, target / "src" / PACKAGE.name)
    (target / ".dvc").mkdir()
    (target / ".dvc/config").write_text(DVC_CONFIG, encoding="utf-8")
    (target / ".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n", encoding="utf-8")


def _copy(source: Path, target: Path) -> None:
    """Copy the contents alone, as a network share may refuse the modes that `copytree` sets."""
    if source.is_dir():
        for inner in source.iterdir():
            if inner.name not in ("__pycache__", "_project"):
                _copy(inner, target / inner.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)

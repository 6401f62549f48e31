"""Keeping users' files safe from the stages, which replace their outputs, and from DVC."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ruamel.yaml import YAML

from pcl_detect.core.errors import PclError, note
from pcl_detect.core.files import SCRATCH, read_json, whole
from pcl_detect.detector.files import CARD_FILE, MANIFEST_FILE
from pcl_detect.pipeline.git import git

OWN = Path("data/own")
# In a stage's folder, it lists the files that the stage wrote. A detector has its manifest instead.
RECORD_FILE = ".written"
# File managers leave these wherever they have been, and make them again.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def declared_outputs(pipeline: Path, models: Iterable[str]) -> list[Path]:
    stages = YAML(typ="safe").load(pipeline)["stages"].values()
    declared = [
        output if isinstance(output, str) else next(iter(output))
        for stage in stages
        for kind in ("outs", "metrics", "plots")
        for output in stage.get("do", stage).get(kind, [])
    ]
    return sorted({Path(path.replace("${item}", name)) for name in models for path in declared})


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of a stage's output on success."""
    refuse_foreign_files([output])
    with whole(output) as folder:
        folder.mkdir()
        yield folder
        if not (folder / MANIFEST_FILE).exists():
            names = "".join(f"{name}\n" for name in _files_in(folder))
            (folder / RECORD_FILE).write_bytes(names.encode())
        # Something may have been saved there meanwhile.
        refuse_foreign_files([output])


def refuse_table_in(outputs: Iterable[Path], table: Path) -> None:
    for output in outputs:
        if table.resolve().is_relative_to(output.resolve()):
            raise PclError(
                f"corpus.path: {table} lies in {output}, which the pipeline deletes and writes "
                f"again. Move it to {OWN}/ and set corpus.path to its new place."
            )


def refuse_foreign_files(outputs: Iterable[Path]) -> None:
    if foreign := [path for output in outputs for path in _foreign_files(output)]:
        listed = "".join(f"\n  {path}" for path in foreign[:10])
        more = f"\n  and {len(foreign) - 10:,} more" if len(foreign) > 10 else ""
        raise PclError(
            f"The pipeline would delete these files, and has no record of writing them:{listed}"
            f"{more}\nMove them to {OWN}/, or to notes/MODEL.md if they are notes for a model "
            "card. If an earlier release of the pipeline wrote them, delete them."
        )


def _foreign_files(folder: Path) -> list[Path]:
    recorded = _recorded_in(folder)
    return [
        folder / name
        for name in _files_in(folder)
        if name not in recorded
        and not name.endswith(_LITTER)
        and not any(part.startswith((SCRATCH, "._")) for part in name.split("/"))
    ]


def _files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _recorded_in(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (folder / MANIFEST_FILE).exists():
            return {MANIFEST_FILE, CARD_FILE, *read_json(folder / MANIFEST_FILE)["files"]}
        return {RECORD_FILE, *(folder / RECORD_FILE).read_text("utf-8").splitlines()}
    return set()


def protect_detectors(models: Path) -> None:
    """Keep DVC from removing a detector that leaves `models`, with a user's files in its folder.

    `dvc exp run` removes such an output unless one of its files has been touched since DVC last
    wrote or saved it. A user's own file does not count, as .dvcignore has to hide it.
    """
    for manifest in models.glob(f"*/{MANIFEST_FILE}"):
        with suppress(OSError):
            os.utime(manifest)


def in_experiment() -> bool:
    """Return whether `dvc exp run` started this stage."""
    return "DVC_EXP_BASELINE_REV" in os.environ


def show_change_to_git(params: Path) -> None:
    """Make git see what `dvc exp run -S` has just written.

    Git takes a file of the same size, changed within the same second, to be unchanged. It would
    then neither commit nor restore `weighting: ins` where it last saw `ens`.
    """
    if in_experiment():
        with suppress(OSError):
            status = params.stat()
            os.utime(params, (status.st_atime, status.st_mtime + 1))


def keep_out_of_git(table: Path) -> None:
    """`dvc exp run` commits every dependency that git neither tracks nor ignores."""
    untracked = "ls-files", "-z", "--others", "--exclude-standard", "--full-name"
    listed = git("--literal-pathspecs", *untracked, "--", table).output
    if not (names := listed.split("\0")[:-1]):
        return
    exclude = Path(git("rev-parse", "--git-path", "info/exclude").output.strip())
    exclude.parent.mkdir(exist_ok=True)
    escaped = ("".join(f"\\{c}" if c in "\\*?[ " else c for c in name) for name in names)
    with exclude.open("a", encoding="utf-8", errors="surrogateescape") as end:
        end.write("".join(f"\n/{name}" for name in escaped) + "\n")
    note(
        f"{table} may be private, so git now ignores it in this clone, and no experiment commits "
        "it. To commit it, use `git add --force`."
    )

"""Keeping users' files out of the stages' outputs, which a stage replaces when it runs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec
from ruamel.yaml import YAML

from pcl_detect.core.errors import PclError

OWN = Path("data/own")


def declared_outputs(pipeline: Path, models: Iterable[str]) -> list[Path]:
    stages = YAML(typ="safe").load(pipeline)["stages"].values()
    declared = [
        output if isinstance(output, str) else next(iter(output))
        for stage in stages
        for kind in ("outs", "metrics", "plots")
        for output in stage.get("do", stage).get(kind, [])
    ]
    return sorted({Path(path.replace("${item}", name)) for name in models for path in declared})


def refuse_table_in(outputs: Iterable[Path], table: Path) -> None:
    for output in outputs:
        if table.resolve().is_relative_to(output.resolve()):
            raise PclError(
                f"corpus.path: {table} lies in {output}, which the pipeline deletes and writes "
                f"again. Move it to {OWN}/ and set corpus.path to its new place."
            )


def refuse_foreign_files(outputs: Iterable[Path], patterns: Iterable[str]) -> None:
    """`patterns`, in the form of .gitignore, match what no stage writes."""
    if foreign := list(_foreign(outputs, GitIgnoreSpec.from_lines(patterns))):
        listed = "".join(f"\n  {path}" for path in foreign[:10])
        raise PclError(
            f"The pipeline would delete these files, which it did not write:{listed}\nMove them "
            f"to {OWN}/, or to notes/MODEL.md if they are notes for a model card."
        )


def _foreign(outputs: Iterable[Path], unknown: GitIgnoreSpec) -> Iterator[Path]:
    for path in sorted(file for output in outputs for file in output.rglob("*")):
        # File managers leave hidden files wherever they have been.
        hidden = any(part.startswith(".") for part in path.parts)
        if not path.is_dir() and not hidden and unknown.match_file(path):
            yield path

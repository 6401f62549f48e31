"""How a study takes its encoders from the main params, and how its stages start."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pcl_detect import params as types
from pcl_detect.errors import PclError
from pcl_detect.features.encoders import check_encoders
from pcl_detect.params import Encoder, Params, Section, Transformer
from stages.common import CORPUS, run

T = TypeVar("T")
# Whatever holds corpus text, and the marks that order the stages.
DATA = Path("data/studies")


class Training(Section):
    trained_layers: types.Count | None
    epochs: types.Count
    batch_size: types.Count
    learning_rate: types.Positive
    head_learning_rate: types.Positive
    warmup: types.Fraction
    schedule: types.Schedule
    weight_decay: types.Fraction

    def recipe(self, encoder: Encoder, **changes: Any) -> Transformer:
        """Both papers train on hard labels."""
        keys = self.model_dump() | changes
        return Transformer(kind="transformer", encoder=encoder, soft_targets=False, **keys)


def encoder_of(params: Params, model: str, **changes: Any) -> Encoder:
    """A study takes no more than this from an entry, so that experiments there change no cell."""
    if not isinstance(recipe := params.model.get(model), Transformer):
        raise PclError(f"{model!r} is not a transformer under `model` in params.yaml.")
    return recipe.encoder.model_copy(update=changes)


def check_recipe(params: Params, model: str, recipe: Transformer) -> None:
    check_encoders(params.model_copy(update={"models": [model], "model": {model: recipe}}))


def pick(kind: str, name: str, choices: dict[str, T]) -> T:
    if name not in choices:
        raise PclError("\n  ".join([f"There is no {kind} {name!r}. There are:", *choices]))
    return choices[name]


def main(study: str, *stages: Callable[..., None]) -> None:
    def start(params: Params, name: str = "", *words: str) -> None:
        stage = pick("stage", name, {each.__name__: each for each in stages})
        if len(wanted := list(inspect.signature(stage).parameters)[1:]) != len(words):
            raise PclError(f"Run: python -m studies.{study} {name} {' '.join(wanted).upper()}")
        if name not in ("check", "page") and not CORPUS.exists():
            raise PclError("Run `dvc repro prepare` first.")
        stage(params, *words)
        (DATA / study / "done").mkdir(parents=True, exist_ok=True)
        (DATA / study / "done" / "_".join([name, *words])).touch()

    run(start)

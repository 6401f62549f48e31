"""A study's transformer recipes: an encoder of the main params, trained as the study says."""

from typing import Any

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import (
    Count,
    Encoder,
    Fraction,
    Params,
    Positive,
    Schedule,
    Section,
    Transformer,
)


class Training(Section):
    """The keys of a transformer's recipe that a study sets. docs/params.md describes them."""

    trained_layers: Count | None
    epochs: Count
    batch_size: Count
    learning_rate: Positive
    head_learning_rate: Positive
    warmup: Fraction
    schedule: Schedule
    weight_decay: Fraction

    def recipe_for(self, encoder: Encoder, **changes: Any) -> Transformer:
        keys = self.model_dump() | changes
        # Both papers train on hard labels.
        return Transformer(kind="transformer", encoder=encoder, soft_targets=False, **keys)


def encoder_of(params: Params, model: str, **changes: Any) -> Encoder:
    """The encoder of an entry in the main params.

    A study takes nothing else from the entry, so that experiments on its recipe change no cell.
    """
    entry = params.model.get(model)
    if not isinstance(entry, Transformer):
        raise PclError(f"{model!r} is not a transformer under `model` in params.yaml.")
    return entry.encoder.model_copy(update=changes)

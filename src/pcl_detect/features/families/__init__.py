"""Encoder families whose layers can be run unpadded and cut.

Each is one module here, named after its Hugging Face `model_type`, that defines `FAMILY`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from torch import Tensor, nn

NAMES = sorted(module.name for module in iter_modules(__path__))


@dataclass(frozen=True)
class Family:
    """Where a stock model keeps its parts. The defaults are BERT's."""

    # Paths within a layer, in the order of the modules of `layers.Layer`.
    parts: tuple[str, ...]
    # From the classifier and one pooled state per sequence, to logits.
    head: Callable[[Any, Tensor], Any]
    layers: Callable[[Any], Sequence[nn.Module]] = lambda base: base.encoder.layer
    activation: Callable[[Any], str] = lambda config: config.hidden_act
    # After attention and after the feed-forward part.
    dropouts: Callable[[Any], tuple[float, float]] = lambda config: (
        config.hidden_dropout_prob,
        config.hidden_dropout_prob,
    )
    first_position: Callable[[Any], int] = lambda config: 0
    token_types: bool = True
    after_embeddings: Callable[[Any, Tensor], Any] = lambda base, states: states
    # [heads, length, length], added to every layer's attention scores.
    position_bias: Callable[[Any, int], Any] = lambda base, length: None
    # Gives each layer its own weights, where training the top would otherwise change the trunk.
    untie: Callable[[Any], None] = lambda model: None


def family_of(config: Any) -> Family:
    family: Family = import_module(f"{__name__}.{config.model_type}").FAMILY
    return family

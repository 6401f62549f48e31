"""What one head computes. It is written once, for torch to train and for numpy to score with.

Windows of tokens lie end to end. `members` is [windows, tokens], and 1 where a token is in one.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pcl_detect.core.labels import LABELS

# A few channels of a transformer's states are far larger than the rest.
LARGEST_STATE = 8
# Keeps a window's sum of attention within float32.
_LARGEST_ATTENTION = 30

# A numpy array or a torch tensor.
Array = Any


class Outputs(NamedTuple):
    # [windows, labels]
    logits: Array
    # [tokens, LABELS]: whether the token is in a span of PCL, and of each category.
    spans: Array


def standardised(weights: Mapping[str, Array], states: Array) -> Array:
    """`states` are float32, and are overwritten."""
    states -= weights["centre"]
    states *= weights["scale"]
    return states.clip(-LARGEST_STATE, LARGEST_STATE)


def narrowed(weights: Mapping[str, Array], standard: Array) -> Array:
    """The costly step. Each token is on its own here, so overlapping windows share it."""
    return (standard @ weights["narrow"] + weights["narrow_bias"]).clip(min=0)


def pooled(
    weights: Mapping[str, Array], narrow: Array, members: Array, exp: Callable[[Array], Array]
) -> Outputs:
    evenly = members / members.sum(1)[:, None]
    context = members.T @ (evenly @ narrow @ weights["context"] + weights["mix_bias"])
    hidden = narrow + (narrow @ weights["mix"] + context).clip(min=0)
    attention, values, votes, spans = (
        hidden @ weights[name] + weights[f"{name}_bias"]
        for name in ("attention", "values", "votes", "spans")
    )
    shares = exp(attention.clip(-_LARGEST_ATTENTION, _LARGEST_ATTENTION))
    return Outputs(members @ (shares * values) / (members @ shares) + evenly @ votes, spans)


def shapes(states: int, width: int, labels: int) -> dict[str, tuple[int, int]]:
    """Of each matrix that is trained. All but `context` have a bias."""
    return {
        "narrow": (states, width),
        "mix": (width, width),
        "context": (width, width),
        **dict.fromkeys(("attention", "values", "votes"), (width, labels)),
        "spans": (width, len(LABELS)),
    }

"""The fastest float32 linear layer that torch offers on this processor."""

from typing import Any, cast

import torch
from torch import Tensor, nn

from pcl_detect.features.devices import onednn_is_faster

# Below this many multiplications, setting up oneDNN's kernel costs more than it saves.
_FEWEST_PRODUCTS = 2**24


def onednn_product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`left @ right.T + bias`, with no gradient."""
    return cast(Tensor, torch.ops.mkldnn._linear_pointwise(left, right, bias, "none", [], ""))


class _OnednnLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(states, weight)
        return onednn_product(states, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (states, weight), (gradient,) = context.saved_tensors, gradients
        of_states, of_weight, of_bias = context.needs_input_grad
        return (
            onednn_product(gradient, weight.T) if of_states else None,
            onednn_product(gradient.T, states.T) if of_weight else None,
            gradient.sum(0) if of_bias else None,
        )


def linear(layer: nn.Linear, states: Tensor) -> Tensor:
    """`layer(states)` for [tokens, width] states."""
    plain = states.is_cpu and states.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if plain and len(states) * layer.weight.numel() >= _FEWEST_PRODUCTS and onednn_is_faster():
        return cast(Tensor, cast(Any, _OnednnLinear).apply(states, layer.weight, layer.bias))
    return cast(Tensor, layer(states))

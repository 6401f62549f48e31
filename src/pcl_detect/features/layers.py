"""An encoder's layers, run on unpadded tokens.

The weights stay in the stock Hugging Face model. A batch is one [tokens, width] matrix of
sequences laid end to end, so no matrix product is spent on padding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers.activations import ACT2FN

from pcl_detect.features import families
from pcl_detect.features.devices import release_cached_memory
from pcl_detect.features.kernels import linear
from pcl_detect.features.tokens import Tokens


def _gelu(states: Tensor, approximate: str) -> Tensor:
    if states.requires_grad:
        return functional.gelu(states, approximate=approximate)
    # In place: a second copy of a layer's widest matrix costs more than the arithmetic.
    return cast(Tensor, torch.ops.aten.gelu_(states, approximate=approximate))


_FAST_ACTIVATIONS = {
    "gelu": partial(_gelu, approximate="none"),
    "gelu_new": partial(_gelu, approximate="tanh"),
}


def can_cut(config: Any) -> bool:
    """Whether this module knows the model's layers."""
    return config.model_type in families.NAMES and getattr(config, "inner_group_num", 1) == 1


@dataclass(frozen=True)
class Layer:
    """One stock layer's parts, under names that the families share."""

    stock: nn.Module
    heads: int
    activation: Callable[[Tensor], Tensor]
    merge_dropout: float
    output_dropout: float
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    attention_dropout: nn.Dropout
    merge: nn.Linear
    attention_norm: nn.LayerNorm
    expand: nn.Linear
    contract: nn.Linear
    output_norm: nn.LayerNorm
    position_bias: Callable[[int], Tensor | None] = lambda length: None

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        # One call per sequence wastes nothing on a CPU, but starves an accelerator.
        attend = attend_each if states.device.type == "cpu" else attend_padded
        projected = [
            linear(project, states).unflatten(1, (self.heads, -1)).split(lengths)
            for project in (self.query, self.key, self.value)
        ]
        dropout = self.attention_dropout.p if self.stock.training else 0.0
        attended = attend(projected, dropout, self.position_bias(max(lengths)))
        return self.finish(states, attended.flatten(1))

    def finish(self, states: Tensor, attended: Tensor) -> Tensor:
        """Everything after attention, where each token is on its own."""
        training = self.stock.training
        merged = functional.dropout(linear(self.merge, attended), self.merge_dropout, training)
        states = self.attention_norm(states + merged)
        fed = linear(self.contract, self.activation(linear(self.expand, states)))
        output: Tensor = self.output_norm(
            states + functional.dropout(fed, self.output_dropout, training)
        )
        return output


def attend_each(
    projected: list[tuple[Tensor, ...]], dropout: float, bias: Tensor | None = None
) -> Tensor:
    """Attention over the queries, keys and values of each sequence: [length, heads, size] each."""
    attended = []
    for sequence in zip(*projected, strict=True):
        query, key, value = (part.transpose(0, 1)[None] for part in sequence)
        length = query.shape[2]
        own_bias = None if bias is None else bias[None, :, :length, :length]
        mixed = functional.scaled_dot_product_attention(query, key, value, own_bias, dropout)
        attended.append(mixed.squeeze(0).transpose(0, 1))
    return torch.cat(attended)


def attend_padded(
    projected: list[tuple[Tensor, ...]], dropout: float, bias: Tensor | None = None
) -> Tensor:
    """The same as `attend_each`, in one call."""
    query, key, value = (
        pad_sequence(list(part), batch_first=True).transpose(1, 2) for part in projected
    )
    real = padding_mask([len(sequence) for sequence in projected[0]], query.device)
    mask = real[:, None, None]
    if bias is not None:
        mask = bias.where(mask, -torch.inf)
    mixed = functional.scaled_dot_product_attention(query, key, value, mask, dropout)
    return mixed.transpose(1, 2)[real]


def padding_mask(lengths: list[int], device: torch.device) -> Tensor:
    """[sequences, longest], true at real tokens."""
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)


def padded(packed: Tensor, real: Tensor, filler: int = 0) -> Tensor:
    """[sequences, longest, ...], from tokens that lie end to end and their `padding_mask`."""
    rows = packed.new_full((*real.shape, *packed.shape[1:]), filler)
    rows[real] = packed
    return rows


def stock_forward(model: Any, tokens: Tokens, **options: bool) -> Any:
    """The model's own forward pass, on padded rows, for one whose layers are not known here."""
    device = model.device
    release_cached_memory(device)
    real = padding_mask(tokens.lengths.tolist(), device)
    ids, types = (torch.tensor(part, device=device).long() for part in (tokens.ids, tokens.types))
    inputs = {"input_ids": padded(ids, real, getattr(model.config, "pad_token_id", 0) or 0)}
    if tokens.types.any():
        inputs["token_type_ids"] = padded(types, real)
    return model(**inputs, attention_mask=real.long(), **options)


def layers_of(model: Any) -> list[Layer]:
    config, base, family = model.config, model.base_model, families.family_of(model.config)
    activate = _FAST_ACTIVATIONS.get(name := family.activation(config)) or ACT2FN[name]
    settings = (config.num_attention_heads, activate, *family.dropouts(config))
    parts, bias = attrgetter(*family.parts), partial(family.position_bias, base)
    fields: list[Any] = [(layer, *settings, *parts(layer), bias) for layer in family.layers(base)]
    return [Layer(*each) for each in fields]


def embed(model: Any, tokens: Tokens) -> Tensor:
    """The states that enter the first layer."""
    base, family = model.base_model, families.family_of(model.config)
    first = family.first_position(model.config)
    positions = np.concatenate([np.arange(first, first + length) for length in tokens.lengths])
    inputs = {"input_ids": tokens.ids, "position_ids": positions}
    if family.token_types:
        inputs["token_type_ids"] = tokens.types
    states = base.embeddings(
        **{
            name: torch.tensor(ids, device=model.device).long()[None]
            for name, ids in inputs.items()
        }
    ).squeeze(0)
    return cast(Tensor, family.after_embeddings(base, states))

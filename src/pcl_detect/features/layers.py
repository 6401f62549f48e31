"""The layers of BERT, RoBERTa, DistilBERT and ALBERT, run on unpadded tokens.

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

from pcl_detect.features.tokens import Tokens

_BERT_PARTS = attrgetter(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.self.dropout", "attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_PARTS = {
    "bert": _BERT_PARTS,
    "roberta": _BERT_PARTS,
    "distilbert": attrgetter(
        *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        *("attention.dropout", "attention.out_lin", "sa_layer_norm"),
        *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
    ),
    "albert": attrgetter(
        *("attention.query", "attention.key", "attention.value"),
        *("attention.attention_dropout", "attention.dense", "attention.LayerNorm"),
        *("ffn", "ffn_output", "full_layer_layer_norm"),
    ),
}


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
    return config.model_type in _PARTS and getattr(config, "inner_group_num", 1) == 1


@dataclass(frozen=True)
class Layer:
    """One stock layer's parts, under names that the four families share."""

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

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        # One call per sequence wastes nothing on a CPU, but starves an accelerator.
        attend = attend_each if states.device.type == "cpu" else attend_padded
        projected = [
            project(states).unflatten(1, (self.heads, -1)).split(lengths)
            for project in (self.query, self.key, self.value)
        ]
        dropout = self.attention_dropout.p if self.stock.training else 0.0
        return self.finish(states, attend(projected, dropout).flatten(1))

    def finish(self, states: Tensor, attended: Tensor) -> Tensor:
        """Everything after attention, where each token is on its own."""
        training = self.stock.training
        merged = functional.dropout(self.merge(attended), self.merge_dropout, training)
        states = self.attention_norm(states + merged)
        fed = self.contract(self.activation(self.expand(states)))
        output: Tensor = self.output_norm(
            states + functional.dropout(fed, self.output_dropout, training)
        )
        return output


def attend_each(projected: list[tuple[Tensor, ...]], dropout: float) -> Tensor:
    """Attention over the queries, keys and values of each sequence: [length, heads, size] each."""
    attended = []
    for sequence in zip(*projected, strict=True):
        query, key, value = (part.transpose(0, 1)[None] for part in sequence)
        mixed = functional.scaled_dot_product_attention(query, key, value, dropout_p=dropout)
        attended.append(mixed.squeeze(0).transpose(0, 1))
    return torch.cat(attended)


def attend_padded(projected: list[tuple[Tensor, ...]], dropout: float) -> Tensor:
    """The same as `attend_each`, in one call."""
    query, key, value = (
        pad_sequence(list(part), batch_first=True).transpose(1, 2) for part in projected
    )
    real = padding_mask([len(sequence) for sequence in projected[0]], query.device)
    mixed = functional.scaled_dot_product_attention(
        query, key, value, attn_mask=real[:, None, None], dropout_p=dropout
    )
    return mixed.transpose(1, 2)[real]


def padding_mask(lengths: list[int], device: torch.device) -> Tensor:
    """[sequences, longest], true at real tokens."""
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)


def layers_of(model: Any) -> list[Layer]:
    config, base = model.config, model.base_model
    if config.model_type == "distilbert":
        stock, activation, dropouts = base.transformer.layer, config.activation, (0, config.dropout)
    elif config.model_type == "albert":
        groups, depth = base.encoder.albert_layer_groups, config.num_hidden_layers
        stock = [groups[i * len(groups) // depth].albert_layers[0] for i in range(depth)]
        activation, dropouts = config.hidden_act, (config.hidden_dropout_prob, 0)
    else:
        stock, activation = base.encoder.layer, config.hidden_act
        dropouts = (config.hidden_dropout_prob, config.hidden_dropout_prob)
    activate = _FAST_ACTIVATIONS.get(activation) or ACT2FN[activation]
    settings = (config.num_attention_heads, activate, *dropouts)
    return [Layer(layer, *settings, *_PARTS[config.model_type](layer)) for layer in stock]


def embed(model: Any, tokens: Tokens) -> Tensor:
    """The states that enter the first layer."""
    config, base = model.config, model.base_model
    first = config.pad_token_id + 1 if config.model_type == "roberta" else 0
    positions = np.concatenate([np.arange(first, first + length) for length in tokens.lengths])
    inputs = {"input_ids": tokens.ids, "position_ids": positions}
    if config.model_type != "distilbert":
        inputs["token_type_ids"] = tokens.types
    states: Tensor = base.embeddings(
        **{
            name: torch.tensor(ids, device=model.device).long()[None]
            for name, ids in inputs.items()
        }
    ).squeeze(0)
    if config.model_type == "albert":
        states = base.encoder.embedding_hidden_mapping_in(states)
    return states

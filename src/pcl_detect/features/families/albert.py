import copy
from typing import Any

from torch import nn

from pcl_detect.features.families import Family


def _group_of_each_layer(base: Any) -> list[Any]:
    groups, depth = base.encoder.albert_layer_groups, base.config.num_hidden_layers
    return [groups[layer * len(groups) // depth] for layer in range(depth)]


def _untie(model: Any) -> None:
    groups = nn.ModuleList(map(copy.deepcopy, _group_of_each_layer(model.base_model)))
    model.base_model.encoder.albert_layer_groups = groups
    model.config.num_hidden_groups = len(groups)


FAMILY = Family(
    parts=(
        *("attention.query", "attention.key", "attention.value"),
        *("attention.attention_dropout", "attention.dense", "attention.LayerNorm"),
        *("ffn", "ffn_output", "full_layer_layer_norm"),
    ),
    head=lambda model, pooled: model.classifier(
        model.dropout(model.base_model.pooler(pooled).tanh())
    ),
    layers=lambda base: [group.albert_layers[0] for group in _group_of_each_layer(base)],
    dropouts=lambda config: (config.hidden_dropout_prob, 0),
    after_embeddings=lambda base, states: base.encoder.embedding_hidden_mapping_in(states),
    untie=_untie,
)

"""A stock Hugging Face classifier, computed with no work that cannot reach its logits."""

import copy
from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForSequenceClassification

from pcl_detect.features.hub import load_model
from pcl_detect.features.layers import Layer, can_cut, embed, layers_of, padding_mask
from pcl_detect.features.tokens import Tokens
from pcl_detect.features.trunk import trunk_states
from pcl_detect.params import Transformer

# Parts that a pretrained encoder may lack, or was not trained to use for classification.
HEAD = ("classifier", "pooler", "score.", "head.", "sequence_summary", "logits_proj")


class Network:
    def __init__(self, model: Any, frozen_layers: int) -> None:
        self.model = model
        self.frozen_layers = frozen_layers
        self.layers = layers_of(model) if can_cut(model.config) else []

    @classmethod
    def pretrained(cls, recipe: Transformer, labels: Sequence[str], seed: int) -> "Network":
        """The encoder up to its last trained layer, with a new head and its trunk frozen."""
        encoder, frozen = recipe.encoder, recipe.encoder.frozen_layers
        depth = {"num_hidden_layers": frozen + n} if (n := recipe.trained_layers) else {}
        torch.manual_seed(seed)
        model = load_model(
            AutoModelForSequenceClassification,
            encoder.name,
            encoder.revision,
            new=HEAD,
            id2label=dict(enumerate(labels)),
            label2id={label: column for column, label in enumerate(labels)},
            problem_type="multi_label_classification",
            **depth,
        )
        if frozen and model.config.model_type == "albert":
            _give_each_layer_its_own_weights(model)
        network = cls(model, frozen)
        if frozen:
            for name, weight in model.named_parameters():
                weight.requires_grad_(is_head(name))
            for layer in network.layers[frozen:]:
                layer.stock.requires_grad_(True)
        return network

    def logits(self, tokens: Tokens, trunk: Tensor | None = None) -> Tensor:
        """[sequences, labels]. `trunk` holds these tokens' cached states, if there are any."""
        if not self.layers:
            stock_logits: Tensor = self._stock(tokens).logits
            return stock_logits
        states = self.token_states(tokens, trunk)
        return self._head(_first_tokens(self.layers[-1], states, tokens.lengths.tolist()))

    def token_states(self, tokens: Tokens, trunk: Tensor | None = None) -> Tensor:
        """[tokens, width]: what enters the last layer."""
        lengths = tokens.lengths.tolist()
        if not self.layers:
            padded: Tensor = self._stock(tokens, output_hidden_states=True).hidden_states[-2]
            return padded[padding_mask(lengths, padded.device)]
        states: Tensor
        if not self.frozen_layers:
            states = embed(self.model, tokens)
        else:
            if trunk is None:
                trunk = trunk_states(self.model, tokens, self.frozen_layers)
            states = trunk.to(self.model.device).float()
        for layer in self.layers[self.frozen_layers : -1]:
            states = layer(states, lengths)
        return states

    def _head(self, first: Tensor) -> Tensor:
        model, base = self.model, self.model.base_model
        match model.config.model_type:
            case "roberta":
                logits = model.classifier(first[:, None])
            case "bert":
                logits = model.classifier(model.dropout(base.pooler(first[:, None])))
            case "albert":
                logits = model.classifier(model.dropout(base.pooler(first).tanh()))
            case _:
                logits = model.classifier(model.dropout(model.pre_classifier(first).relu()))
        return cast(Tensor, logits)

    def _stock(self, tokens: Tokens, **options: bool) -> Any:
        device = self.model.device
        real = padding_mask(tokens.lengths.tolist(), device)
        ids, types = (
            torch.tensor(part, device=device).long() for part in (tokens.ids, tokens.types)
        )
        inputs = {"input_ids": _padded(ids, real, self.model.config.pad_token_id or 0)}
        if tokens.types.any():
            inputs["token_type_ids"] = _padded(types, real)
        return self.model(**inputs, attention_mask=real.long(), **options)


def is_head(weight_name: str) -> bool:
    return any(word in weight_name for word in HEAD)


def _give_each_layer_its_own_weights(albert: Any) -> None:
    """ALBERT's layers share their weights, so training one would also change the trunk."""
    encoder, depth = albert.base_model.encoder, albert.config.num_hidden_layers
    groups = encoder.albert_layer_groups
    encoder.albert_layer_groups = nn.ModuleList(
        copy.deepcopy(groups[i * len(groups) // depth]) for i in range(depth)
    )
    albert.config.num_hidden_groups = depth


def _padded(packed: Tensor, real: Tensor, filler: int = 0) -> Tensor:
    padded = packed.new_full((*real.shape, *packed.shape[1:]), filler)
    padded[real] = packed
    return padded


def _first_tokens(layer: Layer, states: Tensor, lengths: list[int]) -> Tensor:
    """The layer's output at each sequence's first token, which is all that the head reads.

    With one query per sequence, no key or value need be computed: the key matrix is applied to
    the query, and the value matrix to the weighted sum of the states. The key's bias adds the
    same to each of a query's scores, so the softmax drops it.
    """
    real = padding_mask(lengths, states.device)
    padded = _padded(states, real)
    first = padded[:, 0]
    by_head = (layer.heads, -1)

    query = layer.query(first).unflatten(1, by_head)
    probe = torch.einsum("bhd,hdw->bhw", query, layer.key.weight.unflatten(0, by_head))
    scores = probe @ padded.transpose(1, 2) * query.shape[-1] ** -0.5
    attention = scores.masked_fill(~real[:, None], -torch.inf).softmax(-1)
    attention = functional.dropout(attention, layer.attention_dropout.p, layer.stock.training)

    mixed = attention @ padded
    attended = torch.einsum("bhw,hdw->bhd", mixed, layer.value.weight.unflatten(0, by_head))
    # After dropout the attention no longer sums to one.
    attended = attended + attention.sum(-1, keepdim=True) * layer.value.bias.unflatten(0, by_head)
    return layer.finish(first, attended.flatten(1))

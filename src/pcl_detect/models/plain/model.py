"""The weights of the common encoder families, under the names that `features.families` reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from pcl_detect.core.files import read_json
from pcl_detect.features.families import family_of

FAMILIES = ("bert", "distilbert", "mpnet", "roberta")
# DistilBERT's configuration has other names for these, and does not state its epsilon.
_DISTILBERT = {
    "hidden_size": "dim",
    "num_attention_heads": "n_heads",
    "num_hidden_layers": "n_layers",
}
_DISTILBERT_EPSILON = 1e-12
# MPNet tells these distances apart exactly, and longer ones in as many ever wider steps.
_NEAR, _FAR = 8, 128


class _Placed(nn.Module):
    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class PlainModel(_Placed):
    """It has no `forward`: `features.layers` and `Network` run its parts."""

    def __init__(self, config: SimpleNamespace, base_model: nn.Module) -> None:
        super().__init__()
        self.config, self.base_model = config, base_model


def plain_encoder(folder: Path, depth: int) -> PlainModel | None:
    """Its first `depth` layers, with no head."""
    return _read(folder, depth)


def plain_classifier(folder: Path) -> PlainModel | None:
    return _read(folder, None)


def _read(folder: Path, depth: int | None) -> PlainModel | None:
    try:
        settings = read_json(folder / "config.json")
        if settings["model_type"] not in FAMILIES:
            return None
        config = _config(settings)
        weights = _Weights(config, load_file(folder / "model.safetensors"))
        model = PlainModel(config, _base(weights, depth or config.num_hidden_layers))
        if depth is None:
            _add_head(model, weights)
    except (OSError, ValueError, KeyError, AttributeError, SafetensorError):
        return None
    return model.eval()


def _config(settings: dict[str, Any]) -> SimpleNamespace:
    if settings["model_type"] == "distilbert":
        settings |= {usual: settings[own] for usual, own in _DISTILBERT.items()}
        settings["layer_norm_eps"] = _DISTILBERT_EPSILON
    config = SimpleNamespace(**settings | {"num_labels": len(settings.get("id2label", ()))})
    # A file may leave any of these to transformers' defaults, and then this raises.
    family = family_of(config)
    _ = family.activation(config), family.dropouts(config), family.first_position(config)
    _ = config.num_attention_heads, config.hidden_size
    return config


@dataclass(frozen=True)
class _Weights:
    config: SimpleNamespace
    # The file is mapped, so layers that are left out are never read.
    tensors: dict[str, Tensor]

    def table(self, name: str) -> nn.Module:
        weight = self._tensor(f"{name}.weight")
        return nn.Embedding(len(weight), weight.shape[1], _weight=weight, _freeze=True)

    def part(self, name: str) -> nn.Module:
        """A linear layer or a norm."""
        weight, bias = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
        # Made at the smallest size, since filling it with random numbers is what would take time.
        part: nn.Module = (
            nn.Linear(1, 1)
            if weight.ndim == 2
            else nn.LayerNorm(len(weight), self.config.layer_norm_eps)
        )
        part.weight, part.bias = (nn.Parameter(each, False) for each in (weight, bias))
        return part

    def _tensor(self, name: str) -> Tensor:
        # A file that also holds a head has the family's name before the encoder's weights.
        within = f"{self.config.model_type}.{name}"
        return self.tensors[name if name in self.tensors else within].float()


class _Embeddings(nn.Module):
    def __init__(self, weights: _Weights, token_types: bool) -> None:
        super().__init__()
        self.words = weights.table("embeddings.word_embeddings")
        self.positions = weights.table("embeddings.position_embeddings")
        self.types = weights.table("embeddings.token_type_embeddings") if token_types else None
        self.norm = weights.part("embeddings.LayerNorm")

    def forward(
        self, input_ids: Tensor, position_ids: Tensor, token_type_ids: Tensor | None = None
    ) -> Any:
        states = self.words(input_ids)
        if self.types is not None:
            states = states + self.types(token_type_ids)
        return self.norm(states + self.positions(position_ids))


def _base(weights: _Weights, depth: int) -> nn.Module:
    kind, family = weights.config.model_type, family_of(weights.config)
    name = "transformer" if kind == "distilbert" else "encoder"
    base, stack = _Placed(), nn.Module()
    base.embeddings = _Embeddings(weights, family.token_types)
    base.add_module(name, stack)
    stack.layer = nn.ModuleList(
        _layer(weights, f"{name}.layer.{number}", family.parts) for number in range(depth)
    )
    if kind == "mpnet":
        stack.relative_attention_bias = weights.table("encoder.relative_attention_bias")
        vars(stack)["relative_position_bucket"] = _distance_bucket
    return base


def _layer(weights: _Weights, prefix: str, paths: Sequence[str]) -> nn.Module:
    layer = nn.Module()
    for path in paths:
        *steps, last = path.split(".")
        holder = layer
        for step in steps:
            if not hasattr(holder, step):
                holder.add_module(step, nn.Module())
            holder = holder.get_submodule(step)
        part = nn.Dropout(0) if last == "dropout" else weights.part(f"{prefix}.{path}")
        holder.add_module(last, part)
    return layer


def _distance_bucket(ahead: Tensor) -> Tensor:
    """MPNet's row of bias for a key that lies this far ahead of its query."""
    distance = ahead.abs()
    steps = torch.log(distance.clamp(min=1).float() / _NEAR) / math.log(_FAR / _NEAR) * _NEAR
    far = (_NEAR + steps.long()).clamp(max=2 * _NEAR - 1)
    return distance.where(distance < _NEAR, far) + (ahead > 0) * 2 * _NEAR


def _add_head(model: PlainModel, weights: _Weights) -> None:
    """Each is given one pooled state per sequence, so flattening takes its first token."""

    def pooler(name: str, *after: nn.Module) -> nn.Module:
        return nn.Sequential(nn.Flatten(), weights.part(name), nn.Tanh(), *after)

    if not model.config.num_labels:
        raise KeyError("id2label")
    kind, model.dropout = model.config.model_type, nn.Identity()
    if kind in ("mpnet", "roberta"):
        model.classifier = pooler("classifier.dense", weights.part("classifier.out_proj"))
        return
    model.classifier = weights.part("classifier")
    if kind == "bert":
        model.base_model.pooler = pooler("pooler.dense")
    else:
        model.pre_classifier = weights.part("pre_classifier")

from typing import Any

import torch

from pcl_detect.features.families import Family


def _position_bias(base: Any, length: int) -> Any:
    places = torch.arange(length, device=base.device)
    buckets = base.encoder.relative_position_bucket(places[None] - places[:, None])
    # The fused CUDA kernels take only a mask whose last dimension is contiguous.
    return base.encoder.relative_attention_bias(buckets).permute(2, 0, 1).contiguous()


FAMILY = Family(
    parts=(
        *("attention.attn.q", "attention.attn.k", "attention.attn.v"),
        *("attention.attn.dropout", "attention.attn.o", "attention.LayerNorm"),
        *("intermediate.dense", "output.dense", "output.LayerNorm"),
    ),
    head=lambda model, pooled: model.classifier(pooled[:, None]),
    first_position=lambda _: 2,
    token_types=False,
    position_bias=_position_bias,
)

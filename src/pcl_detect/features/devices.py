"""Choosing where and in what precision torch computes."""

import logging
from functools import cache
from itertools import count

import torch

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.params import Encoder

BATCHES_BETWEEN_RELEASES = 50
_batches = count(1)


def pick_device(choice: str = "auto") -> torch.device:
    if choice == "auto":
        return _best_device()
    if fault := _fault(choice):
        raise PclError(f"device: {choice} is not available here{fault}. Use auto or cpu.")
    return torch.device(choice)


@cache
def _best_device() -> torch.device:
    name = next(name for name in ("cuda", "mps", "cpu") if not _fault(name))
    unusable = name != "cuda" and torch.cuda.is_available()
    reason = f", as this torch cannot run on the GPU{_fault('cuda')}" if unusable else ""
    logging.getLogger(__name__).info("Device: %s%s.", name, reason)
    return torch.device(name)


def _fault(name: str) -> str | None:
    if name == "cpu":
        return None
    if name not in ("cuda", "mps") or not getattr(torch, name).is_available():
        return " (torch finds none)"
    try:
        # Torch also lists cards for which this build of it has no kernels.
        torch.ones(2, device=name).sum().item()
    except (RuntimeError, AssertionError) as error:
        return f" ({first_line(error)})"
    return None


def release_cached_memory(device: torch.device) -> None:
    """For each batch. MPS keeps memory for every shape that it meets, and ours all differ."""
    if device.type == "mps" and next(_batches) % BATCHES_BETWEEN_RELEASES == 0:
        torch.mps.empty_cache()


def bfloat16_is_faster(device: torch.device) -> bool:
    # NVIDIA cards before Ampere, and most processors, only emulate it.
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8


def has_bfloat16(device: torch.device) -> bool:
    """Whether its large matrix products gain by bfloat16. Intel's do only with AMX."""
    if device.type != "cpu":
        return bfloat16_is_faster(device)
    return _cpu_has("amx_bf16") or (_cpu_has("avx512_bf16") and _is_amd())


def trains_in_bfloat16(encoder: Encoder, device: torch.device) -> bool:
    return has_bfloat16(device) if encoder.bfloat16 else bfloat16_is_faster(device)


@cache
def onednn_is_faster() -> bool:
    """Torch's default for float32 products is MKL, which leaves AMD's AVX-512 unused."""
    return _is_amd() and _cpu_has("avx512_f") and bool(torch.backends.mkldnn.is_available())


def _is_amd() -> bool:
    # No other maker has these instructions.
    return _cpu_has("sse4a")


def _cpu_has(instructions: str) -> bool:
    return bool(torch.cpu.get_capabilities().get(instructions))

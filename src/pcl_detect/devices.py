"""Choosing where, and with how many threads, torch computes."""

import os

import joblib
import torch

from pcl_detect.errors import PclError


def pick_device(choice: str = "auto") -> torch.device:
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    usable = [name for name, present in available.items() if present]
    if choice != "auto" and choice not in usable:
        raise PclError(f"device: {choice} is not available here. Use auto or {', '.join(usable)}.")
    return torch.device(usable[0] if choice == "auto" else choice)


def use_available_cores() -> None:
    """Torch counts the host's cores; joblib also honours affinity and a container's CPU quota."""
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(joblib.cpu_count(only_physical_cores=True))


def bfloat16_is_faster(device: torch.device) -> bool:
    # NVIDIA cards before Ampere, and most processors, only emulate it.
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8


def has_bfloat16(device: torch.device) -> bool:
    """Whether it computes bfloat16 natively. On a CPU, only large matrix products gain by it."""
    if device.type == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return bfloat16_is_faster(device)

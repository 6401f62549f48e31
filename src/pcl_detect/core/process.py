"""A whole process: its release, and the settings that only commands and stages make."""

import atexit
import ctypes
import gc
import logging
import os
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# New objects between two collections. At Python's 700, importing torch starts hundreds of them.
_YOUNG_OBJECTS = 100_000


def installed_version() -> str:
    """Two distributions carry this package."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("pcl-detect")
    except PackageNotFoundError:
        return version("pcl-detect-light")


def collect_garbage_seldom() -> None:
    """For a command, whose start and end would be largely spent searching libraries for cycles."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)


def set_up_process() -> None:
    """Call it before torch is imported, which reads the environment once."""
    # A thread that spins while it waits is slower than no thread, once the machine is busy.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if "OMP_NUM_THREADS" not in os.environ:
        import joblib

        # Torch counts the host's cores; joblib also honours affinity and a container's CPU quota.
        os.environ["OMP_NUM_THREADS"] = str(joblib.cpu_count(only_physical_cores=True))
    log = logging.getLogger("pcl_detect")
    if not log.handlers:
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)


def keep_freed_memory() -> None:
    """Each training step frees its gradients, and glibc would hand them back to the system.

    Fetching the pages again takes about a fifth of a one-layer step.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)

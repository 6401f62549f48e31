"""Settings for a whole process. Commands and stages make them, and the library never does."""

import logging
import os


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

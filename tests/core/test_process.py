import platform
import subprocess
import sys

import pytest

# Like a training step: several large blocks, all freed together.
STEPS = """
import resource
from pcl_detect.core.process import keep_freed_memory

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    blocks = [b"x" * 2**20 for _ in range(40)]
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

usual = [faults() for _ in range(3)][-1]
keep_freed_memory()
print(usual, [faults() for _ in range(3)][-1])
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It sets glibc's allocator.")
def test_freed_memory_is_not_fetched_again():
    usual, kept = map(int, subprocess.check_output([sys.executable, "-c", STEPS]).split())
    assert kept < usual / 10

"""Commands that start in a moment, as forks of a process that has imported the libraries.

Every DVC stage is a new Python, which spends seconds on importing torch and less on its work.
The `python`, `dvc` and `pcl` on the PATH made here have server.py run the command instead.
`sys.executable` is still a plain process, for tests of signals, limits and what gets imported.
"""

import atexit
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
COMMANDS = ("python", "dvc", "pcl")
# On macOS, the system's libraries do not survive a fork.
ENABLED = sys.platform == "linux" and os.environ.get("PCL_TEST_FORK") != "0"
_READ_AT_START = re.compile(
    r"PYTHON(?!PATH)|(HF|TRANSFORMERS|TQDM|CUDA|XDG|LC)_|\w+_NUM_THREADS|(PATH|HOME|TMPDIR|LANG)$"
)
_USUAL = dict(os.environ)


def with_forks(env):
    """`env` with the quick commands first on its PATH, unless a fork would miss a part of it."""
    if not ENABLED:
        return env
    changed = {name for name, _ in env.items() ^ _USUAL.items()}
    if missed := sorted(filter(_READ_AT_START.match, changed)):
        warnings.warn(f"Slow, plain processes, as {missed} changed.", stacklevel=3)
        return env
    return env | {"PATH": f"{_start()}{os.pathsep}{env['PATH']}"}


@cache
def _start():
    """The folder of the commands. It is private, and short enough for a socket's address."""
    folder = Path(tempfile.mkdtemp(prefix="forks-"))
    address = str(folder / "socket")
    for name in COMMANDS:
        script = [] if name == "python" else [shutil.which(name, path=_USUAL["PATH"])]
        client = [sys.executable, "-I", "-S", str(HERE / "client.py"), address, *script]
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(client)} "$@"\n')
        (folder / name).chmod(0o700)
    server = subprocess.Popen(
        [sys.executable, HERE / "server.py", address],
        cwd=folder,
        env=_USUAL | {"PYTHONPATH": "", "PYTHONSAFEPATH": ""},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    atexit.register(_stop, server)
    with server.stdout:
        said = server.stdout.read()
    assert said.endswith("ready\n"), said
    return folder


def _stop(server):
    server.stdin.close()
    server.wait()

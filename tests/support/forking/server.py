"""Imports the libraries once, and forks for each client, until its standard input is closed.

It never imports pcl_detect, stages or studies: each test project has its own copy of those.
"""

import atexit
import gc
import marshal
import os
import runpy
import select
import shutil
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

# One that is missing here is imported by each fork that needs it, which only takes longer.
LIBRARIES = """
    pandas pyarrow.dataset pyarrow.parquet pydantic:BaseModel ruamel.yaml pathspec pooch typer
    scipy.optimize sklearn.ensemble sklearn.feature_extraction.text sklearn.naive_bayes simplemma
    matplotlib.figure matplotlib.backends.backend_agg
    torch._dynamo safetensors.torch transformers:AutoModel transformers:AutoTokenizer
    transformers:BertModel transformers:RobertaModel
    dvc.cli.parser dvc.repo.experiments dvc.repo.reproduce dvc.repo.index dvc.parsing
    dvc.utils.hydra dvc.repo.experiments.queue.celery dvc.repo.plots hydra networkx pygit2
    requests tabulate
"""


def serve(address):
    for name in LIBRARIES.split():
        # A later release may have moved it.
        with suppress(ImportError, AttributeError):
            resolve_name(name)
    # This script's folder, in whose place each command puts its own.
    del sys.path[0]
    # Or each fork's collector would visit, and so copy, all that was imported.
    gc.freeze()
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    print("ready", flush=True)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

    while select.select([listener, 0], [], [])[0] == [listener]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                try:
                    listener.close()
                    client.send(bytes([status_of(take_over(client)) % 256]))
                finally:
                    # Taking the libraries apart would take longer than most commands.
                    os._exit(0)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    shutil.rmtree(Path(address).parent, ignore_errors=True)
    # Whatever a test left running ends too.
    os.killpg(0, signal.SIGKILL)


def take_over(client):
    """Take the client's streams, folder and environment, and return its arguments."""
    *streams, folder = socket.recv_fds(client, 1, 4)[1]
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.fchdir(folder)
    with client.makefile("rb") as request:
        arguments, env = marshal.loads(request.read())
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    # A project's code is then compiled once, for all its stages and copies.
    sys.dont_write_bytecode = False
    # Forks that drew the same numbers would hide a forgotten seed.
    sys.modules["numpy"].random.seed()
    sys.modules["torch"].default_generator.seed()
    return arguments


def status_of(arguments):
    """Run a command, and end it as Python does."""
    status = 0
    try:
        run(*arguments)
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        status = traceback.format_exc()
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


def run(first, *rest):
    sys.argv = [first, *(rest[1:] if first in ("-c", "-m") else rest)]
    if first == "-c":
        sys.path.insert(0, "")
        main = sys.modules["__main__"] = ModuleType("__main__")
        exec(rest[0], vars(main))
    elif first == "-m":
        sys.path.insert(0, os.path.realpath("."))
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    else:
        sys.path.insert(0, os.path.split(os.path.realpath(first))[0])
        runpy.run_path(first, run_name="__main__")


if __name__ == "__main__":
    serve(sys.argv[1])

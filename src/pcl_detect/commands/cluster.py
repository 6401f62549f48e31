"""Spreading `pcl predict` over a Dask cluster."""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.commands.texts import Chunk
from pcl_detect.detector import Detector
from pcl_detect.errors import PclError, first_line
from pcl_detect.models.store import MANIFEST_FILE

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 120
_CHUNKS_PER_WORKER = 3

# A tokenizer cannot be shared between threads, and torch already uses every core.
_one_at_a_time = threading.Lock()


def predict_on_cluster(
    address: str, model: Path, device: str, chunks: Iterator[Chunk], find_keywords: bool
) -> Generator[tuple[Chunk, pd.DataFrame], None, None]:
    """In order, with few chunks in flight. Dask runs a lost worker's chunks again elsewhere."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise PclError(
            '--scheduler needs Dask: `pip install ".[dask]"` in the checkout.'
        ) from error

    detector = (str(model.resolve()), (model / MANIFEST_FILE).read_text("utf-8"), device)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PclError(f"No Dask scheduler answers at {address}: {first_line(error)}") from error
    pending: deque[tuple[Chunk, Any]] = deque()
    with client:
        try:
            for chunk in chunks:
                arguments = (*detector, chunk.texts, chunk.keywords, find_keywords)
                pending.append((chunk, client.submit(_predict, *arguments, pure=False)))
                while len(pending) > _CHUNKS_PER_WORKER * len(client.nthreads()):
                    yield _oldest(client, pending)
            while pending:
                yield _oldest(client, pending)
        except (KilledWorker, CancelledError, TimeoutError) as error:
            raise PclError(f"The cluster at {address} failed: {first_line(error)}") from error


def _oldest(client: Any, pending: deque[tuple[Chunk, Any]]) -> tuple[Chunk, pd.DataFrame]:
    chunk, future = pending.popleft()
    while True:
        try:
            return chunk, future.result(timeout=5)
        except TimeoutError:
            # Slow is fine; a cluster left without workers would be waited for for ever.
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)


def _predict(
    folder: str, manifest: str, device: str, texts: list[str], keywords: list[str], find: bool
) -> pd.DataFrame:
    with _one_at_a_time:
        return _load(folder, manifest, device).predict(texts, keywords, find_keywords=find)


@lru_cache(maxsize=1)
def _load(folder: str, manifest: str, device: str) -> Detector:
    """Once per worker. The manifest is part of the key, as a folder can be trained anew."""
    path = Path(folder, MANIFEST_FILE)
    if not path.is_file() or path.read_text("utf-8") != manifest:
        raise PclError(f"A worker does not see this detector at {folder}. Copy or share it there.")
    return Detector.load(folder, device)

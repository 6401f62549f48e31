"""`pcl serve` under many clients at once, and how long it keeps one editor waiting."""

import math
import statistics
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd
import requests

from benchmarks.common import Clock, Results, detector_folder, draw
from pcl_detect import Detector
from pcl_detect.core.labels import PCL, score_column
from pcl_detect.server.app import create_app
from pcl_detect.server.running import running

CLIENTS = 16
ROWS, ROWS_PER_ROUND = 512, 128
# A score may differ this much with the other rows of its batch.
TOLERANCE = 1e-3
LONG_REQUEST = 300
SENTENCE = "Residents run the kitchen and sit on the board."

_client = threading.local()


def measure() -> Results:
    return compare(Detector.load(detector_folder("roberta")), draw(ROWS))


def measure_waiting() -> Results:
    return waiting(Detector.load(detector_folder("roberta")), draw(LONG_REQUEST)["text"].tolist())


def waiting(detector: Detector, texts: list[str]) -> Results:
    """One sentence on a kept connection: alone, then again and again while `texts` are scored."""
    with running(create_app(detector)) as url, ThreadPoolExecutor(1) as other_client:
        health = [_seconds(lambda: _session().get(f"{url}/health")) for _ in range(20)]
        sentence = partial(_predict, url, [SENTENCE])
        alone = [_seconds(sentence) for _ in range(20)]
        long_request = other_client.submit(_seconds, partial(_predict, url, texts))
        behind = [_seconds(sentence)]
        while not long_request.done():
            time.sleep(0.1)
            behind.append(_seconds(sentence))
    return {
        "waiting": {
            "health_ms": round(1000 * statistics.median(health), 1),
            "alone_seconds": round(statistics.median(alone), 3),
            "behind_seconds": round(statistics.median(behind), 3),
            "longest_behind_seconds": round(max(behind), 3),
            "long_request_rows": len(texts),
            "long_request_seconds": round(long_request.result(), 1),
        }
    }


def compare(detector: Detector, rows: pd.DataFrame) -> Results:
    """Each request holds one row. It is lost if it gets no answer, or not the detector's."""
    served, direct, lost = Clock(), Clock(), 0
    detector.predict(rows["text"].head(CLIENTS))
    with running(create_app(detector)) as url, ThreadPoolExecutor(CLIENTS) as clients:
        for _, part in rows.groupby(rows.index // ROWS_PER_ROUND):
            with direct.running():
                expected = detector.predict(part["text"], part["context"])[score_column(PCL)]
            with served.running():
                scores = list(clients.map(partial(_ask, url), part["text"], part["context"]))
            lost += int((~((expected - scores).abs() <= TOLERANCE)).sum())
    return {
        "serve_vs_predict": round(direct.seconds / served.seconds, 2),
        "serving": {
            "rows": len(rows),
            "clients": CLIENTS,
            "requests_lost": lost,
            "our_rows_per_second": round(len(rows) / served.seconds, 1),
            "their_rows_per_second": round(len(rows) / direct.seconds, 1),
        },
    }


def _ask(url: str, text: str, keyword: str) -> float:
    try:
        answer = _predict(url, [text], [keyword])
        answer.raise_for_status()
    except requests.RequestException:
        return math.nan
    return float(answer.json()["predictions"][0][score_column(PCL)])


def _predict(url: str, texts: list[str], keywords: list[str] | None = None) -> requests.Response:
    body = {"texts": texts, "keywords": keywords}
    return _session().post(f"{url}/predict", json=body, timeout=600)


def _seconds(request: Callable[[], requests.Response]) -> float:
    start = time.perf_counter()
    request().raise_for_status()
    return time.perf_counter() - start


def _session() -> requests.Session:
    """Each thread is one client, which keeps its connection as a browser does."""
    if not hasattr(_client, "session"):
        _client.session = requests.Session()
        # No proxy, even if the environment names one.
        _client.session.trust_env = False
    session: requests.Session = _client.session
    return session

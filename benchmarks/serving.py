"""`pcl serve` under many clients at once, against calling the detector directly."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd
import requests

from benchmarks.common import Clock, Results, detector_folder, draw
from pcl_detect import Detector
from pcl_detect.labels import PCL, score_column
from pcl_detect.server.app import create_app
from pcl_detect.server.running import running

CLIENTS = 16
ROWS, ROWS_PER_ROUND = 512, 128
# A score may differ this much with the other rows of its batch.
TOLERANCE = 1e-3


def measure() -> Results:
    return compare(Detector.load(detector_folder("roberta")), draw(ROWS))


def compare(detector: Detector, rows: pd.DataFrame) -> Results:
    """Each request holds one row. It is lost if it gets no answer, or not the detector's."""
    served, direct, lost = Clock(), Clock(), 0
    detector.predict(rows["text"].head(CLIENTS))
    with running(create_app(detector, "benchmark")) as url, ThreadPoolExecutor(CLIENTS) as clients:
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
    with requests.Session() as session:
        # No proxy, even if the environment names one.
        session.trust_env = False
        try:
            body = {"texts": [text], "keywords": [keyword]}
            answer = session.post(f"{url}/predict", json=body, timeout=600)
            answer.raise_for_status()
        except requests.RequestException:
            return math.nan
    return float(answer.json()["predictions"][0][score_column(PCL)])

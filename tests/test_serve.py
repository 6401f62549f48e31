import http.client
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pandas as pd
import pytest
import requests
from support.command import pcl
from support.marking import marking_detector

from pcl_detect import Detector
from pcl_detect.labels import CATEGORIES
from pcl_detect.server import batching, limits
from pcl_detect.server.app import create_app
from pcl_detect.server.review_page import sensitivities
from pcl_detect.server.running import running

DOCUMENTS = Path(__file__).with_name("documents")
TEXTS = ["These poor souls need us.", "The shelter has forty beds.", "It takes just a smile."]


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def detector():
    return marking_detector()


@pytest.fixture
def url(detector):
    with running(create_app(detector, "phrases", ["Desk.example"])) as address:
        yield address


def predict(url, texts, **options):
    return requests.post(f"{url}/predict", json={"texts": texts, **options}, timeout=60)


def test_predictions_are_the_detectors(url, detector):
    *rows, empty, missing = predict(url, [*TEXTS, " ", None], threshold=0.8).json()["predictions"]
    assert rows == detector.predict(TEXTS, threshold=0.8).to_dict("records")
    assert [repr(row["pcl"]) for row in rows] == ["1", "0", "0"]
    assert empty == missing == dict.fromkeys(rows[0])
    assert predict(url, []).json() == {"predictions": []}
    assert requests.get(f"{url}/health").json()["thresholds"]["pcl"] == 0.5
    assert "/predict" in requests.get(f"{url}/openapi.json").json()["paths"]


def test_reviews_leave_addresses_unscored(url, detector):
    text = "Write to desk@example.org this week, as these poor souls need us."
    (found,) = requests.post(f"{url}/review", json={"texts": [text]}).json()["reviews"]
    assert found["marks"] == [{"start": 37, "end": len(text) - 1, "category": "compassion"}]
    assert "example" not in detector._scorer.seen[0]


def test_a_document_is_read_or_its_fault_named(url):
    def read(name):
        return requests.post(f"{url}/read", (DOCUMENTS / name).read_bytes(), params={"name": name})

    assert read("appeal.docx").json()["paragraphs"][0] == "Winter appeal"
    refused = read("encrypted.pdf")
    assert (refused.status_code, "is encrypted" in refused.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"texts": "secret"}', "texts: Input should be a valid list"),
        ('{"texts": ["secret", 7]}', "texts.1"),
        ('{"texts": ["secret"], "treshold": 0.5}', "treshold"),
        ('{"texts": ["secret"], "threshold": NaN}', "threshold"),
        ('{"texts": ["secret"], "keywords": []}', "1 texts but 0 keywords"),
        ('{"texts": ["secret\\ud83d"]}', "texts.0"),
        ('{"texts": ["secret"', "JSON"),
        pytest.param('{"texts": [' + '"secret",' * 1000 + '""]}', "at most 1000", id="many"),
    ],
)
def test_a_bad_request_is_named_and_not_repeated(url, body, cause):
    answer = requests.post(f"{url}/predict", body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert "secret" not in answer.text


def test_a_body_that_is_not_json_names_the_header(url):
    answer = requests.post(f"{url}/predict", {"texts": "a"})
    assert (answer.status_code, "Content-Type" in answer.text) == (415, True)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example:8000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "desk.example", "Origin": "https://desk.example"}, 200),
    ],
)
def test_only_its_own_host_and_origin_are_served(url, headers, status):
    posted = requests.post(f"{url}/predict", json={"texts": TEXTS}, headers=headers)
    assert (posted.status_code, requests.get(url, headers=headers).status_code) == (status, status)


@pytest.mark.parametrize(
    ("path", "header", "status"),
    [
        ("/predict", ("Content-Length", limits.LARGEST_BODY + 1), 413),
        ("/read?name=a.txt", ("Content-Length", limits.LARGEST_DOCUMENT + 1), 413),
        ("/predict", ("Transfer-Encoding", "chunked"), 411),
    ],
)
def test_a_large_body_is_refused_before_it_is_sent(url, path, header, status):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("POST", path, headers=dict([header]))
    assert connection.getresponse().status == status
    connection.close()


def test_a_full_queue_refuses_at_once_and_loses_nothing(url, detector, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WAITING", 4)
    release, scoring, batches = threading.Event(), detector.predict, []

    def held(texts, *arguments, **options):
        batches.append(len(texts))
        release.wait(60)
        return scoring(texts, *arguments, **options)

    detector.predict = held
    with ThreadPoolExecutor(5) as pool:
        calls = {pool.submit(predict, url, [TEXTS[n % 3]]): TEXTS[n % 3] for n in range(5)}
        refused = next(as_completed(calls))
        health = requests.get(f"{url}/health", timeout=60)
        release.set()
    assert (refused.result().status_code, refused.result().headers["Retry-After"]) == (503, "1")
    assert health.ok
    del calls[refused]
    for call, text in calls.items():
        assert call.result().json()["predictions"] == scoring(text).to_dict("records")
    assert sum(batches) == 4 > len(batches)
    assert predict(url, TEXTS).ok


def test_requests_scored_together_keep_their_own_answers(url, detector, monkeypatch, capfd):
    monkeypatch.setattr(batching, "GATHERING", 0.1)
    scoring = detector.predict

    def fragile(texts, *arguments, **options):
        if "secret" in texts:
            raise ValueError(texts)
        return scoring(texts, *arguments, **options)

    detector.predict = fragile
    asked = [(TEXTS[n % 3 :], [None, 0.8][n % 2]) for n in range(15)]
    with ThreadPoolExecutor(16) as pool:
        failed = pool.submit(predict, url, ["secret"])
        answers = list(pool.map(lambda each: predict(url, each[0], threshold=each[1]), asked))
    assert [answer.json()["predictions"] for answer in answers] == [
        scoring(texts, threshold=threshold).to_dict("records") for texts, threshold in asked
    ]
    assert failed.result().status_code == 500
    log = "".join(capfd.readouterr())
    assert "ValueError" in log
    assert "secret" not in log


@pytest.mark.parametrize("labels", [["pcl"], CATEGORIES])
def test_each_step_of_sensitivity_halves_the_odds(labels):
    assert sensitivities(marking_detector(labels)) == [0.889, 0.8, 0.667, None, 0.333, 0.2, 0.111]


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in pcl("serve", "--model", tmp_path, "--port", taken.getsockname()[1])


def test_the_command_serves_on_loopback_and_logs_nothing(svm):
    command = [sys.executable, "-m", "pcl_detect", "serve", "--model", svm, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            rows = predict(url, TEXTS).json()["predictions"]
            assert requests.post(f"{url}/read?name=secret.txt", b"secret").ok
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stdout.read().strip() in ("", "Interrupted.")
    assert rows == Detector.load(svm).predict(TEXTS).to_dict("records")


def test_the_benchmark_counts_each_lost_request(detector, monkeypatch):
    from benchmarks.serving import compare

    rows = pd.DataFrame({"text": TEXTS * 16, "context": ""})
    assert compare(detector, rows)["serving"]["requests_lost"] == 0
    monkeypatch.setattr(limits, "MOST_WAITING", 0)
    assert compare(detector, rows)["serving"]["requests_lost"] == len(rows)

"""The server under load: taking turns, clients that stall or leave, and stopping."""

import json
import select
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import requests
from support.project import ROOT

from pcl_detect.server import batching, limits
from pcl_detect.server.running import listen

from .client import TEXTS, predict

MANY = [f"Paragraph {n} is plain. " * (1 + n % 7) for n in range(300)]
# `pcl serve`, with a detector that hangs once it is warm.
HANGING_SERVER = """
import time
from support.marking import marking_detector
from pcl_detect.cli import main

detector = marking_detector()
warm_up = detector.predict
def hang(texts, *given, **options):
    if texts == ["Hang."]:
        print("scoring", flush=True)
        time.sleep(600)
    return warm_up(texts, *given, **options)
detector.predict = hang
type(detector).load = lambda *_: detector
main()
"""


class Held:
    """Keeps a detector in its first batch until `release` is set, and lists its batches."""

    def __init__(self, detector):
        self.entered, self.release, self.batches = threading.Event(), threading.Event(), []
        self._scoring, detector.predict = detector.predict, self._predict

    def _predict(self, texts, *arguments, **options):
        self.batches.append(texts)
        self.entered.set()
        self.release.wait(60)
        return self._scoring(texts, *arguments, **options)


@pytest.fixture
def queue(monkeypatch):
    """Semaphores that count the requests that have entered the queue, and have left it."""
    entered, left, run = threading.Semaphore(0), threading.Semaphore(0), batching.Batcher.run

    async def counted(*arguments, **options):
        entered.release()
        try:
            return await run(*arguments, **options)
        finally:
            left.release()

    monkeypatch.setattr(batching.Batcher, "run", counted)
    return entered, left


@contextmanager
def sending(url, path, body=b"", size=None):
    """A connection that has sent `body`, and has promised `size` bytes."""
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        connection.sendall(f"{head}Content-Length: {size or len(body)}\r\n\r\n".encode() + body)
        yield connection


def test_a_sentence_waits_for_one_small_batch_of_any_number_of_long_requests(url, detector, queue):
    expected, held = detector.predict(MANY).to_dict("records"), Held(detector)
    with ThreadPoolExecutor(4) as pool:
        long = [pool.submit(predict, url, MANY) for _ in range(3)]
        assert held.entered.wait(60)
        short = pool.submit(predict, url, TEXTS[:1])
        assert all(queue[0].acquire(timeout=60) for _ in range(4))
        held.release.set()
    assert held.batches[1] == TEXTS[:1]
    assert sum(map(len, held.batches[0])) <= batching.TURN_CHARACTERS
    assert short.result().ok
    assert [call.result().json()["predictions"] for call in long] == [expected] * 3


def test_the_work_of_clients_that_have_gone_is_dropped(url, detector, queue):
    held, (entered, left) = Held(detector), queue
    with sending(url, "/predict", json.dumps({"texts": MANY}).encode()):
        assert held.entered.wait(60)
        with sending(url, "/predict", b'{"texts": ["Gone."]}'):
            assert all(entered.acquire(timeout=60) for _ in range(2))
    assert all(left.acquire(timeout=60) for _ in range(2))
    held.release.set()
    assert predict(url, TEXTS).ok
    assert predict(url, TEXTS).ok
    assert held.batches[1:] == [TEXTS, TEXTS]


def test_large_uploads_crowd_out_only_each_other(url):
    def upload():
        return sending(url, "/read?name=a.txt", size=limits.LARGEST_DOCUMENT)

    with upload(), upload():
        assert predict(url, TEXTS).ok
        with upload() as third:
            assert b" 503 " in third.recv(99)


@pytest.mark.parametrize("path", ["/predict", "/read?name=a.txt"])
@pytest.mark.parametrize("trickle", [b"", b" "])
def test_a_body_that_stalls_or_trickles_loses_its_place(url, monkeypatch, path, trickle):
    monkeypatch.setattr(limits, "STALLED_SECONDS", 0.2)
    monkeypatch.setattr(limits, "MOST_WAITING", 1)
    with sending(url, path, b"{", size=500) as stalled:
        while trickle and not select.select([stalled], [], [], 0.02)[0]:
            stalled.sendall(trickle)
        assert b" 408 " in stalled.recv(999)
    monkeypatch.setattr(limits, "STALLED_SECONDS", 60)
    assert predict(url, TEXTS).ok


def test_connections_send_small_answers_without_delay():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_whatever_it_is_waiting_for(stop):
    command = [sys.executable, "-c", HANGING_SERVER, "serve", "--model", "any", "--port", "0"]
    with subprocess.Popen(
        command, cwd=ROOT / "tests", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if "://" in word)
            with (
                sending(url, "/read?name=a.txt", size=999),
                sending(url, "/predict", b'{"texts": ["Hang."]}') as waiting,
            ):
                assert server.stdout.readline() == "scoring\n"
                server.send_signal(stop)
                assert server.wait(60) == -stop
                assert b" 503 " in waiting.recv(99)
        finally:
            server.kill()
        assert "Traceback" not in server.stdout.read()


def test_a_full_queue_refuses_at_once_and_loses_nothing(url, detector, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WAITING", 4)
    scoring, held = detector.predict, Held(detector)
    with ThreadPoolExecutor(5) as pool:
        calls = {pool.submit(predict, url, [TEXTS[n % 3]]): TEXTS[n % 3] for n in range(5)}
        refused = next(as_completed(calls))
        health = requests.get(f"{url}/health", timeout=60)
        held.release.set()
    assert (refused.result().status_code, refused.result().headers["Retry-After"]) == (503, "1")
    assert health.ok
    del calls[refused]
    for call, text in calls.items():
        assert call.result().json()["predictions"] == scoring(text).to_dict("records")
    assert sum(map(len, held.batches)) == 4 > len(held.batches)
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

"""Detectors by their name on the Hugging Face Hub, which a loopback server plays."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest
from huggingface_hub import constants
from support.command import pcl
from support.project import ROOT

from pcl_detect import Detector, PclError
from pcl_detect.detector.folder import load_manifest
from pcl_detect.detector.names import as_seen_elsewhere
from pcl_detect.predicting import cluster

RELEASED = ROOT / "tests/released"
OLD, NEW, OTHER = "a" * 40, "b" * 40, "c" * 40
COMMITS = {
    OLD: RELEASED / "format_1/svm",
    NEW: RELEASED / "format_2/export",
    OTHER: ROOT / "sample",
}
TEXTS = ["These poor souls just need our help."]


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        commit, content = self.server.branches.get(revision, revision), b""
        if repository != "acme/pcl":
            fault = "GatedRepo" if repository == "acme/gated" else "RepoNotFound"
            headers = {"X-Error-Code": fault}
        elif commit not in COMMITS:
            headers = {"X-Error-Code": "RevisionNotFound"}
        elif name in self.server.withheld or not (file := COMMITS[commit] / name).is_file():
            headers = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
        else:
            content = file.read_bytes()
            headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        self.send_response(404 if "X-Error-Code" in headers else 200)
        for header in (headers | {"Content-Length": len(content)}).items():
            self.send_header(*header)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as served:
        served.asked, served.withheld = [], set()
        served.branches = {"main": NEW, "v1": OLD, "other": OTHER}
        address = f"http://127.0.0.1:{served.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


@pytest.mark.parametrize(
    ("name", "commit"), [("acme/pcl", NEW), ("acme/pcl@v1", OLD), (f"acme/pcl@{OLD}", OLD)]
)
def test_a_name_gives_the_detector_of_its_revision(name, commit):
    named, local = Detector.load(name), Detector.load(COMMITS[commit])
    pd.testing.assert_frame_equal(named.predict(TEXTS), local.predict(TEXTS))
    assert (named.name, named.digest) == (name, local.digest)


def test_commands_take_a_name_and_say_it(capsys):
    Path("draft.md").write_text(TEXTS[0])
    assert pcl("predict", "draft.md", "--model", "acme/pcl@main") is None
    assert "Scored by acme/pcl@main." in capsys.readouterr().err
    assert pcl("check", "draft.md", "--model", "acme/pcl", "--threshold", 0) == 1


def test_a_branch_is_followed_and_the_cache_serves_a_commit_or_an_offline_run(hub, monkeypatch):
    first = Detector.load("acme/pcl").digest
    hub.branches["main"] = OLD
    assert (second := Detector.load("acme/pcl").digest) != first
    hub.asked.clear()
    assert Detector.load(f"acme/pcl@{NEW}").digest == first
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert Detector.load("acme/pcl").digest == second
    with pytest.raises(PclError, match="not in the Hub's cache"):
        Detector.load("acme/pcl@v1")
    assert hub.asked == []


def test_a_folder_wins_and_a_mistyped_path_reaches_no_server(hub):
    shutil.copytree(COMMITS[OLD], "acme/pcl")
    assert Detector.load("acme/pcl").manifest.kind == "classical"
    for path in ("acme/plc", "acme/pcl@v1", "data/models/x", "../x", "/x/y", "roberta"):
        with pytest.raises(PclError, match="not a detector folder: it does not exist"):
            Detector.load(path)
    assert hub.asked == []


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("acme/plc", "no such repository"),
        ("acme/gated", "Accept its terms"),
        ("acme/pcl@v2", "no revision v2"),
        ("acme/pcl@other", "has no detector.json"),
    ],
)
def test_a_wrong_name_says_what_is_wrong_and_fetches_nothing_more(hub, name, problem):
    with pytest.raises(PclError, match=f"{name} is not a detector folder here, and .*{problem}"):
        Detector.load(name)
    assert {Path(path).name for path in hub.asked} == {"detector.json"}


def test_a_repository_may_lack_its_card_but_no_other_file(hub):
    hub.withheld = {"README.md", "model.onnx"}
    assert Detector.load("acme/pcl@v1").labels
    with pytest.raises(PclError, match=r"has no model\.onnx"):
        Detector.load("acme/pcl")


def test_a_worker_gets_the_commit_that_the_command_saw(hub, tmp_path, monkeypatch):
    manifest, sent = load_manifest(Path("acme/pcl")), as_seen_elsewhere(Path("acme/pcl"))
    hub.branches["main"] = OLD
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "the workers cache"))
    assert cluster._load(sent, manifest.model_dump_json(), "cpu").manifest == manifest
    assert as_seen_elsewhere(Path("starter")) == "starter"
    assert as_seen_elsewhere(Path("here")) == str(tmp_path.resolve() / "here")

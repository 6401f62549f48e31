"""Runs that are really interrupted, on a tiny model."""

import os
import resource
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from support.project import Project
from support.tiny import tiny_recipe

from pcl_detect.checkpoints import fingerprint

TARGET = "evaluate@tiny"


def interrupt(project, when_exists, how):
    """Signal `dvc repro` and its children, as a terminal does, once such a file has appeared."""
    log = project.root.parent / "log"
    with log.open("w") as output:
        run = subprocess.Popen(
            ["dvc", "repro", TARGET],
            cwd=project.root,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    before = stamps(project, when_exists)
    try:
        while stamps(project, when_exists) <= before:
            assert run.poll() is None, log.read_text()
            time.sleep(0.005)
    finally:
        if run.poll() is None:
            os.killpg(run.pid, how)
    assert run.wait(60) != 0
    assert "Traceback" not in log.read_text()
    return log.read_text()


def stamps(project, pattern):
    return {(path.name, path.stat().st_mtime_ns) for path in project.root.glob(pattern)}


def on_full_disk(project, stage):
    """No file may grow past 10 kB, which fails a write just as a full disk does."""
    output = project.run(
        *(sys.executable, "-m", f"stages.{stage}", "tiny"),
        fails=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert "error: [Errno 27] File too large" in output


def test_an_interrupted_run_goes_on_and_ends_like_an_unbroken_one(tmp_path, corpus, encoders):
    broken = Project.create(tmp_path / "broken")
    table = pd.concat([corpus.assign(text=corpus["text"] + f" {n}") for n in range(12)])
    table[["text", "pcl"]].to_csv(broken.root / "table.csv", index=False)
    broken.set(
        {
            "models": ["tiny"],
            "model.tiny": tiny_recipe(encoders["bert"], epochs=3).model_dump(),
            "corpus": {"source": "table", "path": "table.csv", "columns": {"label": "pcl"}},
            "checkpoint_seconds": 0.2,
            "device": "cpu",
        }
    )
    broken.run("dvc", "repro", "pairs", "tfidf")
    unbroken = broken.copy(tmp_path / "unbroken")
    unbroken.run("dvc", "repro", TARGET)

    shards, checkpoint = ".checkpoints/encode-*/*.f16", ".checkpoints/train-*/checkpoint.pt"
    interrupt(broken, shards, signal.SIGKILL)
    encoded = stamps(broken, shards)
    on_full_disk(broken, "encode")
    assert not (broken.root / "data/trunks/tiny").exists()

    assert "Resuming" not in interrupt(broken, checkpoint, signal.SIGINT)
    assert encoded < stamps(broken, "data/store/trunks/*/*")
    on_full_disk(broken, "fit")
    assert "Resuming after step" in interrupt(broken, checkpoint, signal.SIGKILL)
    assert not (broken.root / "data/models/tiny").exists()

    other = broken.copy(tmp_path / "other")
    other.set({"model.tiny.epochs": 1})
    assert "Resuming" not in other.run(sys.executable, "-m", "stages.fit", "tiny")

    assert "Resuming after step" in broken.run("dvc", "repro", TARGET)
    assert broken.results() == unbroken.results()
    assert len(broken.results()) == 4
    assert list((broken.root / ".checkpoints").iterdir()) == []


@pytest.mark.parametrize("changed", ["settings", "data", "code/module.py"])
def test_a_checkpoint_key_follows_params_data_and_code(tmp_path, changed):
    (tmp_path / "code").mkdir()
    for name in ("settings", "data", "code/module.py"):
        (tmp_path / name).write_text("1")

    def key():
        settings = (tmp_path / "settings").read_text()
        return fingerprint(settings, [tmp_path / "data", tmp_path / "code"])

    before = key()
    assert key() == before
    (tmp_path / changed).write_text("2")
    assert key() != before

"""`make demo`, with commands that only leave a trace in place of the pipeline."""

import shutil
import time

import pytest
from support.project import ROOT, Project

COMMANDS = {"pcl": 'mkdir "$2"', "dvc": 'date > result; exit "${FAIL:-0}"', "python": "true"}


@pytest.fixture
def checkout(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name, script in COMMANDS.items():
        (path := tmp_path / ".venv/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
    return Project(tmp_path)


def test_only_development_installs_the_development_tools(checkout):
    assert '--editable "."' in checkout.run("make", "demo")
    assert '--editable ".[dask,dev]"' in checkout.run("make", "install")
    assert "pip install" not in checkout.run("make", "demo", "install")


def test_a_demo_can_be_run_again_even_after_it_failed(checkout):
    checkout.run("make", "demo", env={"FAIL": "1"}, fails=True)
    checkout.run("make", "demo")
    assert (checkout.root / "demo/result").exists()


@pytest.mark.parametrize("after_a_demo", [True, False])
def test_a_demo_folder_with_a_users_work_is_kept(checkout, after_a_demo):
    if after_a_demo:
        checkout.run("make", "demo")
        # File times are coarser than this test is quick.
        time.sleep(0.05)
    (mine := checkout.root / "demo/notes/mine.txt").parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "may hold your work" in checkout.run("make", "demo", fails=True)
    assert mine.read_text() == "mine"

"""A command's output never costs the user a file."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.predicting import PATRONIZING, predicted

from pcl_detect.core.errors import PclError
from pcl_detect.core.output import output_file


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(content := f"text\n{PATRONIZING}\n")
    yield
    assert Path("a.csv").read_text() == content


def test_a_file_on_standard_input_is_the_input(monkeypatch, capsys):
    with Path("a.csv").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert "is the input" in predicted(capsys, "-", "-o", "a.csv").error


def test_standard_output_may_not_be_the_input(monkeypatch):
    with Path("a.csv").open("a") as redirected, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", redirected)
        with (
            pytest.raises(PclError, match="is the input"),
            output_file(Path("-"), Path("a.csv"), command="predict"),
        ):
            pass


def test_dev_stdout_is_printed_to(capfd):
    assert predicted(capfd, "a.csv", "-o", "/dev/stdout").columns("pcl") == [("1",)]


def test_a_file_that_the_shell_has_open_is_added_to(capsys):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        assert predicted(capsys, "a.csv", "-o", f"/dev/fd/{log.fileno()}").error is None
    assert Path("log").read_text().startswith("earlier\ntext,pcl")


def test_a_submission_does_not_replace_its_input_and_keeps_modes(capsys):
    Path("task1.txt").write_text(PATRONIZING)
    assert "is the input" in predicted(capsys, "task1.txt", "--format=semeval", "-o", ".").error
    assert Path("task1.txt").read_text() == PATRONIZING
    Path("task1.txt").write_text("")
    Path("task1.txt").chmod(0o600)
    assert predicted(capsys, "a.csv", "--format=semeval", "-o", ".").error is None
    assert Path("task1.txt").read_text() == "1\n"
    assert Path("task1.txt").stat().st_mode & 0o777 == 0o600


def test_nothing_is_written_over_or_into_a_folder_that_is_read(capsys):
    for folder in ("parts", "drafts", "phrases"):
        Path(folder).mkdir()
    pq.write_table(pa.table({"text": ["a"]}), "parts/0.parquet")
    Path("drafts/b.txt").write_text(PATRONIZING)
    Path("phrases/detector.json").touch()
    assert "a part of the input" in predicted(capsys, "parts", "-o", "parts/1.parquet").error
    assert "is the input" in predicted(capsys, "drafts", "-o", "drafts/b.txt", "--format=csv").error
    assert "is the input" in predicted(capsys, "a.csv", "-o", "phrases/detector.json").error

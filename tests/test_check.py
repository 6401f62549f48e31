import io
import json
import shutil
from pathlib import Path

import pytest
from support.command import pcl
from support.marking import load_instead, marking_detector

from pcl_detect.advice import ADVICE

DOCUMENTS = Path(__file__).with_name("documents")
DRAFT = """---
title: poor souls
---

The shelter has forty beds.
It opens at six, and **these poor souls** queue for hours.

- It takes just a smile
"""


@pytest.fixture
def detector(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PCL_MODEL", "any")
    Path("draft.md").write_text(DRAFT)
    return load_instead(monkeypatch, marking_detector())


def test_findings_are_printed_as_a_linter_does(detector, capsys):
    assert pcl("check", "draft.md") == 1
    printed = capsys.readouterr()
    assert printed.out.splitlines() == [
        'draft.md:6:18: 0.95 compassion "and these poor souls queue for hours"',
        'draft.md:8:3: 0.73 shallow_solution "It takes just a smile"',
    ]
    assert ADVICE["compassion"].text in printed.err
    assert "Flagged 2 of 2 paragraphs in 1 file." in printed.err


def test_the_threshold_decides_the_status(detector, capsys):
    assert pcl("check", "draft.md", "--threshold", "0.96") is None
    assert capsys.readouterr().out == ""
    assert pcl("check", "draft.md", "--threshold", "0.9") == 1
    assert capsys.readouterr().out.count("\n") == 1


def test_every_format_gives_the_same_findings_and_a_bad_file_stops_nothing(detector, capsys):
    Path("drafts").mkdir()
    for name in ("appeal.docx", "appeal.html", "appeal.pdf", "appeal.txt", "encrypted.pdf"):
        shutil.copy(DOCUMENTS / name, "drafts")
    assert pcl("check", "lost.md", "drafts", "drafts/appeal.pdf", "--format", "json") == 2
    report = json.loads(capsys.readouterr().out)
    assert report["files"] == 4
    assert report["errors"][0] == "lost.md: no such file."
    assert "encrypted.pdf is encrypted" in report["errors"][1]
    found = [(each["category"], each["phrase"]) for each in report["findings"]]
    assert found == 4 * found[:2]
    assert found[0] == (
        "compassion",
        "Winter is close, and these poor souls don\u2019t know where to turn",
    )
    places = [(each["unit"], each["line"]) for each in report["findings"][::2]]
    assert (places[0], places[2], places[3]) == (("paragraph", 3), ("page", 1), ("line", 3))


def test_a_place_that_is_not_a_line_says_so(detector, capsys):
    pcl("check", DOCUMENTS / "appeal.docx")
    assert capsys.readouterr().out.splitlines()[0].endswith('" (paragraph 3)')


def test_standard_input_is_read_and_cannot_drive_the_terminal(detector, capsys, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(b"\nThese \x1b[2Jpoor souls wait."))
    monkeypatch.setattr("sys.stdin", piped)
    assert pcl("check", "-") == 1
    assert capsys.readouterr().out == (
        'standard input:2:1: 0.95 compassion "These \\x1b[2Jpoor souls wait"\n'
    )


def test_no_failure_passes_for_a_finding(tmp_path, capsys, monkeypatch):
    (draft := tmp_path / "draft.md").write_text(DRAFT)
    assert pcl("check", draft, "--model", tmp_path) == 2
    assert "not a detector folder" in capsys.readouterr().err
    detector = load_instead(monkeypatch, marking_detector())
    assert pcl("check", draft, "--model", tmp_path, "--threshold", "50") == 2
    detector.predict = None
    assert pcl("check", draft, "--model", tmp_path) == 2

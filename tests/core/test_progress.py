import sys

from pcl_detect.core import progress as module
from pcl_detect.core.progress import progress_bar


def test_quick_work_prints_nothing_into_a_log(capsys):
    assert list(progress_bar(range(3), "Reading", unit="row")) == [0, 1, 2]
    assert capsys.readouterr().err == ""


def test_slow_work_logs_whole_plain_lines_even_when_nested(capsys, monkeypatch):
    monkeypatch.setattr(module, "SECONDS_BETWEEN_LINES", 0)
    for _ in progress_bar(range(2), "Outer"):
        list(progress_bar(range(2), "Inner"))
    logged = capsys.readouterr().err
    assert logged.endswith("\n")
    assert "Inner: 100% 2/2" in logged
    assert all(line.startswith(("Outer:", "Inner:")) for line in logged[:-1].split("\n"))
    assert "\r" not in logged
    assert "\x1b" not in logged


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    list(progress_bar(range(3), "Reading"))
    assert "\rReading: 100%|" in capsys.readouterr().err

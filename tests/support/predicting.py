"""`pcl predict` with a detector that only looks for a few phrases."""

import csv
import io
from typing import NamedTuple
from unittest.mock import patch

from support.command import pcl
from support.detectors import phrase_detector

PATRONIZING = "These poor souls need our help."
PLAIN = "The council opened forty beds on Monday."


class Outcome(NamedTuple):
    rows: list[dict[str, str]]
    stderr: str
    error: str | None

    def columns(self, *names):
        return [tuple(row[name] for name in names) for row in self.rows]


def predicted(capture, *arguments):
    """`capture` is pytest's capsys or capfd."""
    detector = phrase_detector(["pcl"])
    with patch("pcl_detect.predicting.predict.Detector.load", return_value=detector):
        error = pcl("predict", *arguments, "--model", "phrases")
    printed, stderr = capture.readouterr()
    return Outcome(list(csv.DictReader(io.StringIO(printed, newline=""))), stderr, error)

import csv
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.command import pcl
from support.detectors import phrase_detector
from support.project import ROOT

from pcl_detect import Detector
from pcl_detect.core.labels import CATEGORIES, LABELS
from pcl_detect.predicting import texts

TEXTS = ["These poor souls need us.", "", "NA", "The council met,\nand voted.", "Rents rose."]
IDS = ["007", "NA", "1.50", "-3", "null"]


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setitem(texts.CHUNK_SIZES, "classical", (2, 10_000))
    pd.DataFrame({"id": IDS, "Text": TEXTS}).to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "in.csv"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_each_row_comes_out_as_it_went_in_with_its_scores(source, svm, suffix):
    out = source.with_name(f"o.{suffix}")
    assert pcl("predict", source, "--model", svm, "-o", out) is None
    result = {
        "csv": lambda: pd.read_csv(out, dtype=str, keep_default_na=False),
        "jsonl": lambda: pd.read_json(out, lines=True, dtype=False),
        "parquet": lambda: pd.read_parquet(out),
    }[suffix]()
    expected = Detector.load(svm).predict(TEXTS)
    assert list(result) == ["id", "Text", *expected]
    assert (result["id"].tolist(), result["Text"].tolist()) == (IDS, TEXTS)
    pd.testing.assert_frame_equal(
        result[list(expected)].apply(pd.to_numeric), expected.astype(float)
    )


def test_parquet_keeps_its_types(tmp_path, svm):
    table = pa.table({"text": ["a", None], "n": pa.array([2**62, None]), "tags": [["x"], []]})
    pq.write_table(table, tmp_path / "in.parquet")
    assert (
        pcl("predict", tmp_path / "in.parquet", "--model", svm, "-o", tmp_path / "o.parquet")
        is None
    )
    assert (
        pq.read_table(tmp_path / "o.parquet", columns=table.column_names).to_pylist()
        == table.to_pylist()
    )


def test_formulas_stay_text_in_csv(tmp_path, svm):
    cells = ["=1+1", "+A1", "-2+A1", "@SUM(A1)", " =1", "\tx"]
    (tmp_path / "in.jsonl").write_text(
        "\n".join(json.dumps({"text": c, "=h": -2.5}) for c in cells)
    )
    assert pcl("predict", tmp_path / "in.jsonl", "--model", svm, "-o", tmp_path / "o.csv") is None
    header, *rows = csv.reader((tmp_path / "o.csv").read_text().splitlines())
    assert header[:2] == ["text", "'=h"]
    assert [row[:2] for row in rows] == [[f"'{cell}", "-2.5"] for cell in cells]


@pytest.mark.parametrize(
    "piped", ["text\nOne\nTwo\n", "One\n\nTwo", '{"text":"One"}\n{"text":"Two"}']
)
def test_standard_input_and_output(svm, piped):
    command = [sys.executable, "-m", "pcl_detect", "predict", "-", "--model", svm]
    lines = subprocess.check_output(command, input=piped, text=True).splitlines()
    assert [line.split(",")[0] for line in lines] == ["text", "One", "Two"]


def test_a_header_alone_gives_a_header(tmp_path, svm, capfd):
    (tmp_path / "in.csv").write_text("text\n")
    assert pcl("predict", tmp_path / "in.csv", "--model", svm) is None
    (header,) = capfd.readouterr().out.splitlines()
    assert header.startswith("text,pcl,pcl_score,")


def test_the_semeval_test_file_gives_a_submission(tmp_path, tiny):
    source = ROOT / "sample/dpm/task4_test.tsv"
    (tmp_path / "mine.txt").write_text("kept")
    assert pcl("predict", source, "--model", tiny, "--format", "semeval", "-o", tmp_path) is None
    rows = pd.read_csv(source, sep="\t", header=None)
    flags = Detector.load(tiny).predict(rows[4], rows[2]).iloc[:, ::2].to_numpy(int)
    flags = (flags * flags[:, :1]).tolist()
    with zipfile.ZipFile(tmp_path / "submission.zip") as archive:
        for name, columns in (("task1.txt", slice(1)), ("task2.txt", slice(1, 8))):
            expected = "".join(",".join(map(str, row[columns])) + "\n" for row in flags)
            assert archive.read(name).decode() == (tmp_path / name).read_text() == expected
    assert (tmp_path / "mine.txt").read_text() == "kept"


@pytest.mark.parametrize(("labels", "second"), [(LABELS, "0"), (CATEGORIES, "1")])
def test_in_a_submission_only_pcl_has_categories(tmp_path, monkeypatch, labels, second):
    """The second row has a category, but is under the threshold. With no `pcl` it keeps that."""
    monkeypatch.setattr(Detector, "load", lambda *_: phrase_detector(labels))
    (source := tmp_path / "a.csv").write_text("id,text\n1,Poor souls.\n2,Just a smile.\n3,\n")
    threshold = ["--threshold", 0.9] if labels == LABELS else []
    assert pcl("predict", source, "--format=semeval", "-o", tmp_path, *threshold) is None
    lines = (tmp_path / "task2.txt").read_text().split()
    assert lines == ["0,0,0,0,0,1,0", f"0,{second},0,0,0,0,0", "0,0,0,0,0,0,0"]


def test_a_failure_midway_leaves_the_earlier_output(source, svm, monkeypatch):
    (out := source.with_name("o.csv")).write_text("earlier")
    predict, calls = Detector.predict, []

    def failing(*arguments, **options):
        calls.append(1)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")
        return predict(*arguments, **options)

    monkeypatch.setattr(Detector, "predict", failing)
    assert "Free some space" in pcl("predict", source, "--model", svm, "-o", out, "--force")
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in source.parent.iterdir()) == ["in.csv", "o.csv"]


def test_no_column_or_input_is_overwritten(source, svm):
    assert "is the input" in pcl("predict", source, "--model", svm, "-o", source)
    first, second = source.with_name("first.csv"), source.with_name("second.csv")
    assert pcl("predict", source, "--model", svm, "-o", first) is None
    assert "--prefix" in pcl("predict", first, "--model", svm, "-o", second)
    assert pcl("predict", first, "--model", svm, "-o", second, "--prefix", "new_") is None
    assert {"pcl", "new_pcl", "new_pcl_score"} <= set(pd.read_csv(second))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--text-column", "body"], "no column 'body'"),
        (["--keyword-column", "topic"], "no column 'topic'"),
        (["--model", ROOT / "sample"], "not a detector folder"),
        (["--encoding", "latin-99"], "not a known text encoding"),
        (["-o", "out.docx"], "format 'docx'"),
    ],
)
def test_a_mistake_gets_one_line(source, svm, options, message):
    (line,) = pcl("predict", source, "--model", svm, *options).splitlines()
    assert message in line


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pcl_detect", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in done.stdout
    assert not {"numpy", "pandas", "torch", "pydantic"} & set(done.stderr.split())

import csv
import io
import random
import textwrap
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pcl_detect.core.errors import PclError
from pcl_detect.tables.verdicts import Verdicts, read_verdicts, record_verdicts

SUFFIXES = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"]
PLEA = 'These well-meaning souls don\'t ask for much, only "a little" of our kindness.'
AWKWARD = [
    PLEA,
    "=HYPERLINK(1)",
    "'=already guarded",
    "- a list item; with | every\tseparator",
    "@them: +1",
    '"Quoted," she said',
    "text",
    "half an emoji \ud83d and a NUL \0",
    "£25 für दान",
    "007",
]


def test_a_paragraph_is_found_however_it_is_wrapped_until_its_words_change():
    verdicts = Verdicts([(PLEA, 0)])
    for width in range(12, 80):
        assert verdicts.label(textwrap.fill(PLEA, width, subsequent_indent="  ")) == 0
    assert verdicts.label(PLEA.replace("'", "\u2019")) == 0
    assert verdicts.label(PLEA.replace("much", "more")) is None


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_series_of_verdicts_leaves_one_row_for_each_text(tmp_path, suffix):
    path, chance, expected = tmp_path / f"verdicts.{suffix}", random.Random(suffix), {}
    for _ in range(12):
        changes = {text: chance.choice([0, 1, None]) for text in chance.sample(AWKWARD, 3)}
        returned = record_verdicts(path, changes)
        expected |= changes
        for verdicts in (returned, read_verdicts(path)):
            assert {text: verdicts.label(text) for text in expected} == expected
    assert len(record_verdicts(path, dict.fromkeys(AWKWARD))) == 0
    assert len(record_verdicts(path, {PLEA: 1, PLEA.replace(" ", "\n"): 0})) == 1


def test_an_edit_leaves_the_other_lines_as_they_were_saved(tmp_path):
    path = tmp_path / "verdicts.csv"
    top = '\ufeffOur verdicts;;\r\n;;\r\nWho;Label;Text\r\n"Ann";No;"Kept; as is"\r\n'
    path.write_bytes((top + 'Bo;yes;"Two\nlines"\r\n;no;Gone\r\nCy;0;Noted\r\n;;Unjudged').encode())
    assert read_verdicts(path).label("Unjudged") is None
    record_verdicts(path, {"Two lines": 0, "Gone": None, "Noted": None, "Unjudged": 1, "=New": 0})
    rest = 'Bo;0;"Two\nlines"\r\nCy;;Noted\r\n;1;Unjudged\r\n;0;\'=New\r\n'
    assert path.read_bytes().decode() == top + rest


def test_a_typed_file_with_spaces_can_be_changed(tmp_path):
    path = tmp_path / "verdicts.csv"
    path.write_text('label, text\n1, "One, two"\n')
    assert list(record_verdicts(path, {"One, two": 0})) == [("One, two", 0)]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "xlsx"])
def test_other_columns_are_kept(tmp_path, suffix):
    path = tmp_path / f"verdicts.{suffix}"
    table = pd.DataFrame({"by": ["Ann", "Bo"], "Text": ["One", "Two"], "label": [True, False]})
    write, read = {
        "jsonl": (
            lambda: table.to_json(path, orient="records", lines=True),
            lambda path: pd.read_json(path, lines=True),
        ),
        "parquet": (lambda: table.to_parquet(path), pd.read_parquet),
        "xlsx": (lambda: table.to_excel(path, index=False), pd.read_excel),
    }[suffix]
    write()
    record_verdicts(path, {"One": 0, "Three": 1})
    rows = read(path).fillna({"by": ""}).to_numpy().tolist()
    assert rows == [["Ann", "One", 0], ["Bo", "Two", 0], ["", "Three", 1]]


def test_a_workbook_keeps_its_other_sheets_and_is_not_changed_if_it_would_suffer(tmp_path):
    path, book = tmp_path / "verdicts.xlsx", openpyxl.Workbook()
    book.active.append(["Ask Ann first"])
    book.create_sheet("Verdicts").append(["text", "label"])
    book.save(path)
    record_verdicts(path, {"=1+1": 0})
    book = openpyxl.load_workbook(path)
    assert book.active["A1"].value == "Ask Ann first"
    assert (book["Verdicts"]["A2"].value, book["Verdicts"]["A2"].data_type) == ("=1+1", "s")
    with pytest.raises(PclError, match="left as it was"):
        record_verdicts(path, {"long " * 10_000: 0})
    book.active["B1"] = "=SUM(Verdicts!B:B)"
    book.save(path)
    before = path.read_bytes()
    with pytest.raises(PclError, match="formulas"):
        record_verdicts(path, {"Another": 0})
    assert path.read_bytes() == before


def test_a_parquet_column_that_must_be_filled_is_named(tmp_path):
    schema = [("text", pa.string()), ("label", pa.int8()), pa.field("by", pa.string(), False)]
    pq.write_table(pa.table([["One"], [0], ["Ann"]], pa.schema(schema)), tmp_path / "v.parquet")
    with pytest.raises(PclError, match="'by'"):
        record_verdicts(tmp_path / "v.parquet", {"Two": 0})


def test_rows_that_disagree_silence_nothing_and_a_new_verdict_settles_them(tmp_path, capsys):
    path = tmp_path / "verdicts.csv"
    path.write_text("text,label\nOne,1\none,0\n")
    assert read_verdicts(path).label("One") == 1
    assert "rows 2 and 3" in capsys.readouterr().err
    assert record_verdicts(path, {"One": 0}, overrule=False).label("One") == 1
    record_verdicts(path, {"One": 0})
    assert path.read_text() == "text,label\nOne,0\none,0\n"


def test_two_writers_lose_nothing(tmp_path):
    path, texts = tmp_path / "verdicts.csv", [f"Paragraph {number}" for number in range(16)]
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda text: record_verdicts(path, {text: 0}), texts))
    assert sorted(read_verdicts(path)) == [(text, 0) for text in sorted(texts)]


def test_an_interrupted_write_changes_nothing(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path = tmp_path / "verdicts.csv"
    record_verdicts(path, {"One": 0})
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        record_verdicts(path, {"Two": 0})
    assert path.read_text() == "text,label\nOne,0\n"


def test_a_download_holds_no_formula_and_reads_back(tmp_path):
    text = Verdicts((text, 1) for text in AWKWARD).as_csv()
    assert not any(row[0][0] in "=+-@" for row in csv.reader(io.StringIO(text)))
    (path := tmp_path / "verdicts.csv").write_text(text)
    assert [read_verdicts(path).label(text) for text in AWKWARD] == [1] * len(AWKWARD)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"text,score\nOne,1\n", "no column 'label'"),
        ("a.csv", b"text,label\nOne,maybe\n", "row 2: label is 'maybe'"),
        ("a.csv", b"text,label\n\xa325,0\n", "CSV UTF-8"),
        ("a.docx", b"A draft", "rows can only be added to"),
    ],
)
def test_another_kind_of_file_is_refused_and_kept(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(PclError, match=message):
        record_verdicts(path, {"One": 0})
    assert path.read_bytes() == content

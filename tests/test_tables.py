import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.project import ROOT

from pcl_detect.errors import PclError
from pcl_detect.limits import LONGEST_LINE, LONGEST_TEXT
from pcl_detect.tables.read import Source, open_table

ROWS = [["007", 'Caf\u00e9, "open"; now'], ["NA", "two\nlines"], ["3", ""]]
CLEAN = 'id,text\n007,"Caf\u00e9, ""open""; now"\nNA,"two\nlines"\n3,\n'


def read(path, **options):
    with open_table(Source(path, **options), "text") as table:
        return [[row.get(column) or "" for column in table.columns] for _, row in table.rows]


def saved(folder, content, name="input.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def separated(separator, rows=ROWS):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["id", "text"], *rows])
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        separated(";"),
        separated("\t"),
        "sep=;\r\n" + separated(";"),
        CLEAN.replace("id,text", "ID, Text ").replace('007,"', '007, "'),
        "Survey, March\nText\n\n" + CLEAN,
        CLEAN.replace("NA,", "\n,\nNA,") + "\n\n",
        'id,text,,\n007,"Caf\u00e9, ""open""; now",,\nNA,"two\nlines",,\n3',
    ],
    ids=["clean", "bom", "semicolons", "tabs", "hint", "typed", "title", "blank rows", "padded"],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert read(saved(tmp_path, content)) == ROWS


def test_a_comma_in_the_title_does_not_trim_cells(tmp_path):
    assert read(saved(tmp_path, "Survey, March\n\nid,text\n1, indented\n")) == [["1", " indented"]]


@given(
    st.lists(st.tuples(st.just("1"), st.text('ab ,;\t"\r\n\u00e9')).map(list)),
    st.sampled_from(",;\t|"),
)
def test_any_cell_survives_any_separator(tmp_path_factory, rows, separator):
    assert read(saved(tmp_path_factory.getbasetemp(), separated(separator, rows))) == rows


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    path = saved(tmp_path, CLEAN.encode(encoding))
    assert read(path, encoding=encoding) == ROWS
    with pytest.raises(PclError, match="--encoding"):
        read(path)


def test_json_lines_and_parquet_keep_strings(tmp_path):
    table = pd.DataFrame(ROWS, columns=["id", "Text"])
    table.to_parquet(tmp_path / "input.PARQUET")
    lines = "\r\n\r\n".join(map(json.dumps, table.to_dict("records")))
    assert read(saved(tmp_path, lines, "input.jsonl")) == read(tmp_path / "input.PARQUET") == ROWS


def test_a_workbook_is_read_from_the_sheet_with_the_column(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "input.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in (["Survey"], [], ["id", "TEXT"], [7, ROWS[0][1]], [], *ROWS[1:]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path)
    assert read(path) == ROWS
    book.copy_worksheet(sheet)
    book.save(path)
    assert read(path, sheet="data") == ROWS
    with pytest.raises(PclError, match="'Data', 'Data Copy' with --sheet"):
        read(path)


def test_plain_text_is_read_by_paragraph(tmp_path):
    path = saved(tmp_path, "\r\nOne, two\r\nthree\r\n \r\n\r\nFour", "input.txt")
    assert read(path) == [["One, two\nthree"], ["Four"]]


@pytest.mark.parametrize(
    ("name", "rows"), [("task4_test.tsv", 12), ("dontpatronizeme_pcl.tsv", 240)]
)
def test_the_shared_task_files_need_no_header(name, rows):
    with open_table(Source(ROOT / "sample/dpm" / name), "text") as table:
        assert table.columns[:5] == ["id", "article_id", "keyword", "country", "text"]
        assert len(list(table.rows)) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;body\n1;x\n", "no column 'text'. Its columns are 'id', 'body'"),
        ("a.csv", "", "It is empty"),
        ("a.csv", "kind,body\ntext,Hello\n", "row 2, which could be the header or data"),
        ("a.csv", "text\na\0b\n", "line 2 holds a NUL"),
        ("a.csv", "text\nfine\nWell, no\n", "row 3: a cell has no column"),
        ("a.csv", 'id,text\n1,"open\n2,next\n', 'row 2: a cell that starts with "'),
        ("a.csv", "text,text\na,b\n", "two columns named 'text'"),
        ("a.csv", "Text,TEXT\na,b\n", "could mean 'Text' or 'TEXT'"),
        ("a.csv", "text\n" + "a" * (LONGEST_TEXT + 1), "row 2: a cell is past the limit"),
        ("a.csv", "text\n" + "a" * (2 * LONGEST_TEXT), "row 2: a cell is past the limit"),
        ("a.jsonl", "a" * (LONGEST_LINE + 1), "line 1: longer than the limit"),
        ("a.txt", "word\n" * LONGEST_TEXT, "paragraph is longer than the limit"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "line 2: not one JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"Text": "b"}\n', "spell one key as"),
        ("a.xlsx", "text\na\n", "is not an xlsx workbook"),
        ("a.parquet", "text\na\n", "is not Parquet"),
        ("a.docx", "text\na\n", "cannot read the format 'docx'"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(PclError, match=message):
        read(saved(tmp_path, content, name))


def test_a_file_past_the_size_limit_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr("pcl_detect.tables.read.LARGEST_FILE", 10)
    with pytest.raises(PclError, match="limit of 10 bytes"):
        read(saved(tmp_path, CLEAN))

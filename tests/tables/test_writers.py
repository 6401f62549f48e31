"""What the writers do with cells that not every format can hold."""

import datetime
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pcl_detect.core.errors import PclError
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.write import write_table

ONLY_IN_PARQUET = {
    "period": pa.Table.from_pandas(
        pd.DataFrame({"text": ["a", "b"], "when": pd.period_range("2024-01", periods=2, freq="M")})
    ),
    "year past 9999": pa.table({"text": ["a", "b"], "when": pa.array([0, 4 * 10**6], pa.date32())}),
}


def rewritten(source, kind):
    with open_table(Source(source), "text") as table:
        rows = [row for _, row in table.rows]
        scored = [(rows, pd.DataFrame({"pcl": [1] * len(rows)}))]
        write_table(target := source.with_name(f"out.{kind}"), kind, table, scored)
    return target


@pytest.mark.parametrize("table", ONLY_IN_PARQUET.values(), ids=ONLY_IN_PARQUET)
def test_parquet_cells_pass_through_to_parquet_or_are_refused(tmp_path, table):
    grade = pd.Categorical(["high", "low"], ["low", "middle", "high"], ordered=True)
    pq.write_table(table.append_column("grade", pa.array(grade)), source := tmp_path / "a.parquet")
    result = pq.read_table(rewritten(source, "parquet"))
    assert result.drop_columns("pcl").equals(pq.read_table(source))
    for kind in ("csv", "jsonl", "xlsx"):
        with pytest.raises(PclError, match="'when' holds values that only Parquet can keep"):
            rewritten(source, kind)


def test_json_lines_hold_only_json(tmp_path):
    (source := tmp_path / "a.jsonl").write_text('{"text": "a", "n": [NaN, {"m": -Infinity}]}')
    row = json.loads(rewritten(source, "jsonl").read_text(), parse_constant=pytest.fail)
    assert row["n"] == [None, {"m": "-Infinity"}]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "xlsx"])
def test_half_an_emoji_can_be_written(tmp_path, kind):
    (source := tmp_path / "a.jsonl").write_text('{"text": "cut \\ud83d"}')
    with open_table(Source(rewritten(source, kind)), "text") as table:
        assert next(table.rows)[1]["text"] in ("cut \ud83d", "cut \\ud83d")


def test_a_workbook_keeps_numbers_and_dates_but_no_digit_is_rounded(tmp_path):
    cells = {"text": "a", "n": 2.5, "day": datetime.datetime(2024, 3, 1, 9), "id": 2**62}
    pq.write_table(pa.Table.from_pylist([cells]), source := tmp_path / "a.parquet")
    _, row = openpyxl.load_workbook(rewritten(source, "xlsx")).active.values
    assert row == ("a", 2.5, cells["day"], str(2**62), 1)

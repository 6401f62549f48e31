import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

from pcl_detect.core.errors import PclError
from pcl_detect.tables.table import Table
from pcl_detect.tables.write import write_table


def written(path, texts):
    chunks = [([{"text": text}], pd.DataFrame({"score": [0.25]})) for text in texts]
    write_table(path, "xlsx", Table("given", ["text"], iter(())), chunks)
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_cells_stay_text_and_scores_are_numbers(tmp_path):
    texts = ["=1+1", "#N/A", "007", "2019-03", " a\r\nb ", "bell\x07", "_x0041_", "cut \ud83d"]
    header, *rows = written(tmp_path / "out.xlsx", texts)
    assert [cell.value for cell in header] == ["text", "score"]
    assert [unescape(text.value) for text, _ in rows] == texts
    assert {(text.data_type, score.value) for text, score in rows} == {("s", 0.25)}


def test_a_cell_that_excel_would_cut_short_is_refused(tmp_path):
    with pytest.raises(PclError, match=r"Row 3 .* 32,767 characters"):
        written(tmp_path / "out.xlsx", ["a" * 32_767, "a" * 32_768])

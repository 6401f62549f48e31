"""Files of labels: what their readers see, how they fill them in, and those of earlier releases."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support.archive import labelled, scored_archive
from support.command import pcl
from support.project import ROOT
from support.sampling import BY, READERS, refusal, sample, save, shares

from pcl_detect.tables.read import Source
from pcl_detect.teaching.examples import LabelReader

RELEASED = ROOT / "tests/released/labels"


@pytest.fixture(autouse=True)
def done(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(scored_archive(600), "scored.csv")
    return save(labelled(sample(*BY, "--size", 100)), "done.csv")


def test_marking_only_the_pcl_is_refused(done):
    save(done.assign(label=done["label"].where(done["label"] == 1)), "done.csv")
    save(done, "careful.csv")
    assert "done.csv: 'label' holds only 1 and blanks" in refusal()
    assert "done.csv: 'label' holds only 1 and blanks" in refusal("--labels", "careful.csv")


def test_keeping_only_the_pcl_is_refused(done):
    save(done[done["label"] == 1], "done.csv")
    assert "Keep the rows that are not PCL too" in refusal()


def test_a_part_with_no_pcl_and_a_whole_sample_of_pcl_are_accepted(done):
    save(done.assign(label=[0] * 40 + [None] * 60), "done.csv")
    assert shares()[["share", "labelled"]].to_numpy().tolist() == [[0, 40]]
    save(done.assign(label=1), "done.csv")
    assert shares()["share"].tolist() == [1]


def test_files_that_overlap_and_agree_count_each_row_once(done, capsys):
    expected = shares(*BY)
    save(done[:70], "ann.csv")
    save(done[40:][::-1], "bo.csv")
    assert shares(*BY, "--labels", "ann.csv", labels="bo.csv").equals(expected)
    said = capsys.readouterr().err
    assert "agree on 30 of the 30 rows" in said
    assert "warning" not in said


def test_overlap_does_not_hide_rows_that_are_gone(done, capsys):
    save(done[:50], "ann.csv")
    save(done[25:75], "bo.csv")
    assert shares("--labels", "ann.csv", labels="bo.csv")["labelled"].tolist() == [75]
    assert "25 of the drawn rows are not in" in capsys.readouterr().err


def test_disputed_rows_are_named_and_count_as_their_mean(done, capsys):
    save(done.assign(label=[1] * 20 + [0] * 80), "done.csv")
    save(done.assign(label=[1] * 18 + [0] * 82)[::-1], "bo.csv")
    both = shares("--labels", "bo.csv").iloc[0]
    said = capsys.readouterr().err
    # 1 - 2 / (38 * 162 / 199)
    assert "98 of the 100 rows that are in several files (98.0%; Krippendorff's alpha 0.94)" in said
    assert "done.csv, row 20 has 1; bo.csv, row 83 has 0\n" in said
    assert "done.csv, row 21 has 1; bo.csv, row 82 has 0\n" in said
    assert both[["labelled", "labelled_pcl", "disputed"]].tolist() == [100, 18, 2]
    alone = [shares(labels=name)["share"][0] for name in ("done.csv", "bo.csv")]
    assert both["share"] == pytest.approx(sum(alone) / 2, abs=1e-3)


def test_rows_that_are_alike_are_not_taken_for_an_overlap(capsys):
    rows = pd.DataFrame({"text": ["Share this.", "Pity them."] * 50, "pcl": 0, "pcl_score": 0.2})
    save(rows, "scored.csv")
    todo = sample("--size", 40)
    done = save(todo.assign(label=todo["text"].str.startswith("Pity") * 1), "done.csv")
    save(done[:20], "ann.csv")
    save(done[20:], "bo.csv")
    assert shares("--labels", "ann.csv", labels="bo.csv")["labelled"].tolist() == [40]
    save(done, "copy.csv")
    assert shares("--labels", "copy.csv")["labelled"].tolist() == [40]
    assert capsys.readouterr().err.count("agree on") == 1


def test_one_file_cannot_stand_for_two_readers():
    assert "is given twice" in refusal("--labels", Path("done.csv").resolve())


@pytest.mark.parametrize("kind", READERS)
def test_every_format_keeps_the_chances_and_those_that_people_read_do_not_show_them(kind):
    chances = sample(*BY, "--size", 100, kind="parquet")["draw_chance"].tolist()
    todo = sample(*BY, "--size", 100, kind=kind)
    rows = LabelReader().read(Source(Path(f"todo.{kind}")))
    assert [(row.text, row.label, row.chance) for row in rows] == [
        (text, None, chance) for text, chance in zip(todo["text"], chances, strict=True)
    ]
    assert ("draw_chance" in todo) == (kind not in ("csv", "tsv"))
    assert todo["draw_key"].str.fullmatch(r"s\w{6}_100of600_[0-9a-f]{24}x[0-9a-f]{8}").all()


def test_the_workbook_fits_its_text_and_hides_the_chances():
    archive = scored_archive(600)
    save(archive.assign(text=archive["text"] * 9), "scored.csv")
    sample(kind="xlsx")
    sheet = openpyxl.load_workbook("todo.xlsx").active
    columns = {cell.value: sheet.column_dimensions[cell.column_letter] for cell in sheet[1]}
    assert [name for name, column in columns.items() if column.hidden] == ["draw_chance"]
    assert [columns[name].width for name in ("outlet", "text", "label")] == [10, 80, 8]
    assert all(cell.alignment.wrap_text for cell in sheet["D"])


@pytest.mark.parametrize("name", ["done.csv", "done.xlsx"])
def test_a_released_file_of_labels_opens_whole(name):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    stored, then = pd.read_csv("done.csv"), pd.read_csv("shares.csv")
    stored["text"] = stored["text"].str.removeprefix("'")
    assert [
        [row.text, row.label, row.chance] for row in LabelReader().read(Source(Path(name)))
    ] == (stored[["text", "label", "draw_chance"]].to_numpy().tolist())
    now = shares(*BY, labels=name)
    same = then.columns.drop(["low", "high"])
    assert now[same].equals(then[same])
    assert "is not replaced" in pcl("prevalence", "scored.csv", "-o", name)


def test_a_released_file_overlaps_with_a_new_copy_of_its_sample(capsys):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    save(sample(*BY, "--size", 12).assign(label=pd.read_csv("done.csv")["label"]), "new.csv")
    assert shares("--labels", "new.csv")["labelled"].tolist() == [12]
    assert "agree on 12 of the 12 rows" in capsys.readouterr().err

"""`pcl sample` and `pcl prevalence`, as a user runs them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.archive import labelled, scored_archive
from support.command import pcl
from support.detectors import phrase_detector
from support.sampling import BY, READERS, refusal, sample, save, shares

from pcl_detect import Detector
from pcl_detect.core.params import Columns, Corpus
from pcl_detect.corpora.own_table import read_own_table
from pcl_detect.tables.read import Source
from pcl_detect.teaching.examples import LabelReader


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(scored_archive(), "scored.csv")


@pytest.fixture
def done(archive):
    return save(labelled(sample(*BY, "--size", 300)), "done.csv")


def test_a_sample_keeps_the_cells_and_hides_the_scores(archive):
    todo = sample(*BY, "--size", 300)
    own = ["outlet", "year", "article", "text", "truth"]
    assert list(todo) == [*own, "label", "draw_key"]
    assert todo["label"].isna().all()
    assert todo["outlet"].value_counts().tolist() == [150, 150]
    drawn = todo.merge(archive, on=own, validate="1:1")
    assert len(drawn) == 300
    weights = [1 / row.chance for row in LabelReader().read(Source(Path("todo.csv")))]
    assert sum(weights) == pytest.approx(len(archive), rel=0.03)
    doubtful = [rows["pcl_score"].between(0.2, 0.8).mean() for rows in (drawn, archive)]
    assert doubtful[0] > 1.4 * doubtful[1]
    assert abs(drawn["pcl_score"].corr(drawn.index.to_series())) < 0.15


def test_the_seed_settles_the_sample_whatever_the_order_of_the_file(archive):
    save(archive.sample(frac=1, random_state=0), "sorted.csv")
    assert sample(*BY).equals(sample(*BY, scored="sorted.csv"))
    assert len(sample(*BY).merge(sample(*BY, "--seed", 1), on="text")) < 200


def test_every_detectors_scores_are_hidden_but_the_users_own_labels_are_not(archive):
    rows = archive.rename(columns={"pcl": "new_pcl", "pcl_score": "new_pcl_score", "truth": "pcl"})
    save(rows.assign(old_metaphor=0, old_metaphor_score=0.1, compassion=1), "scored.csv")
    assert list(sample("--prefix", "new_"))[4:7] == ["pcl", "compassion", "label"]


def test_labels_correct_what_flags_get_wrong(archive, done, capsys):
    found = shares(*BY).set_index("outlet")
    truth, flags = (archive.groupby("outlet")[name].mean() for name in ("truth", "pcl"))
    assert found["flag_rate"].tolist() == pytest.approx(flags.tolist())
    assert truth.between(found["low"], found["high"]).all()
    assert ((found["share"] - truth).abs() < (flags - truth).abs()).all()
    assert (
        found[["rows", "labelled", "status"]].to_numpy().tolist() == [[2000, 150, "corrected"]] * 2
    )
    assert found["labelled_pcl"].tolist() == done.groupby("outlet")["label"].sum().tolist()
    assert "warning" not in capsys.readouterr().err


def test_with_every_row_labelled_the_share_is_the_labels_mean(archive):
    save(labelled(sample(*BY, "--size", 9999)), "done.csv")
    found = shares(*BY, "--by", "Year")
    truth = archive.groupby(["outlet", "year"], as_index=False)["truth"].mean()
    assert found[["outlet", "year"]].equals(truth[["outlet", "year"]])
    assert found["share"].tolist() == pytest.approx(truth["truth"].tolist(), abs=1e-6)


def test_groups_of_unequal_size_count_by_their_rows_in_the_whole(archive):
    rows = archive[(archive["outlet"] == "Courier") | (archive["article"] < 40)]
    rows = save(rows.assign(truth=(rows["outlet"] == "Herald").astype(int)), "scored.csv")
    save(labelled(sample(*BY, "--size", 300)), "done.csv")
    assert shares()["share"][0] == pytest.approx(rows["truth"].mean(), abs=0.005)


def test_without_labels_the_flag_rate_is_marked_as_uncorrected(capsys):
    found = shares(*BY, "--plot", "flags.svg", labels=None)
    assert found[["share", "low", "high"]].isna().all(axis=None)
    assert set(found["status"]) == {"uncorrected"}
    assert "flag_rate is uncorrected" in capsys.readouterr().err
    assert "uncorrected, and not the share" in Path("flags.svg").read_text()


def test_articles_whose_paragraphs_agree_widen_the_interval(archive):
    save(archive.assign(truth=(archive["article"] % 4 == 0) * 1), "scored.csv")
    save(labelled(sample("--size", 2000)), "done.csv")
    rows, clusters = shares().iloc[0], shares("--group", "article").iloc[0]
    assert clusters["share"] == rows["share"]
    assert clusters["high"] - clusters["low"] > 1.5 * (rows["high"] - rows["low"])


@pytest.mark.parametrize("kind", READERS)
def test_each_format_draws_the_same_rows_and_gives_the_same_shares(archive, done, kind):
    archive.to_parquet("scored.parquet")
    todo = sample(*BY, "--size", 300, scored="scored.parquet", kind=kind)
    assert [name for name in todo if name != "draw_chance"] == list(done)
    assert todo["draw_key"].tolist() == done["draw_key"].tolist()
    assert pcl("prevalence", "scored.csv", "--labels", "done.csv", *BY, "-o", f"out.{kind}") is None
    assert READERS[kind](f"out.{kind}")["high"].tolist() == pytest.approx(shares(*BY)["high"])


def test_a_workbook_labelled_in_place_is_read(done):
    sample(*BY, "--size", 300, kind="xlsx")
    book = openpyxl.load_workbook("todo.xlsx")
    for row in book.active.iter_rows(min_row=2):
        row[5].value = int(row[4].value) == 1
    book.copy_worksheet(book.active)
    book.save("todo.xlsx")
    assert "--labels-sheet" in pcl("prevalence", "scored.csv", "--labels", "todo.xlsx")
    assert shares(*BY, "--labels-sheet", "Sheet", labels="todo.xlsx").equals(shares(*BY))


RESAVES = {
    "sorted": lambda rows, name: save(rows.sort_values("text", ascending=False), name),
    "european": lambda rows, name: save(rows, name, sep=";", decimal=",", encoding="utf-8-sig"),
    "floats": lambda rows, name: save(rows.astype({"year": float, "article": float}), name),
    "capitals": lambda rows, name: save(rows.rename(columns=str.upper), name),
    "reordered": lambda rows, name: save(rows.iloc[:, ::-1].assign(note="seen"), name),
    "padded": lambda rows, name: save(rows.assign(outlet=rows["outlet"] + " "), name),
    "decomposed": lambda rows, name: save(
        rows.assign(text=rows["text"].str.normalize("NFD")), name
    ),
    "titled": lambda rows, name: Path(name).write_text(f"Study\n\n{rows.to_csv(index=False)},,\n"),
}


@pytest.mark.parametrize("resave", RESAVES.values(), ids=RESAVES)
def test_files_saved_again_give_the_same_shares(archive, done, resave):
    options = (*BY, "--by", "year", "--group", "article")
    expected = shares(*options).to_numpy().tolist()
    resave(done, "done.csv")
    assert shares(*options).to_numpy().tolist() == expected
    resave(archive, "scored.csv")
    assert shares(*options).to_numpy().tolist() == expected


def test_labels_saved_in_another_encoding_name_their_own_option(done):
    expected = shares(*BY)
    save(done, "done.csv", encoding="cp1252")
    assert "--labels-encoding" in refusal()
    assert shares(*BY, "--labels-encoding", "cp1252").equals(expected)


def test_copies_of_a_text_stay_in_their_own_group_when_dates_are_rewritten(archive):
    rows = archive.assign(text=archive.index % 7, pcl_score=0.3, date="2019-01-02")
    save(rows.assign(truth=(rows["outlet"] == "Herald") * 1), "scored.csv")
    save(labelled(sample(*BY)), "done.csv")
    assert shares(*BY)["share"].tolist() == [0, 1]
    save(rows.assign(date="02/01/2019"), "scored.csv")
    assert shares(*BY)["share"].tolist() == [0, 1]
    save(pd.read_csv("done.csv").drop(columns="outlet"), "done.csv")
    assert "its text is in several groups" in refusal(*BY)


def test_labels_outlast_a_new_detector(archive, done):
    before = shares(*BY)
    save(archive.assign(pcl=archive["truth"], pcl_score=archive["truth"]), "scored.csv")
    after, truth = shares(*BY), archive.groupby("outlet")["truth"].mean()
    assert after["share"].tolist() == pytest.approx(truth.tolist())
    assert (after["high"] - after["low"] < before["high"] - before["low"]).all()


def test_readers_can_share_a_sample_and_a_second_one_narrows_the_interval(done, capsys):
    whole = shares(*BY)
    save(done.assign(label=done["label"].where(done.index < 100)), "ann.csv")
    save(done[100:], "bo.csv")
    assert shares(*BY, "--labels", "ann.csv", labels="bo.csv").equals(whole)
    assert "warning" not in capsys.readouterr().err
    save(labelled(sample("--size", 900, "--seed", 1)), "more.csv")
    both = shares(*BY, "--labels", "more.csv")
    assert both["labelled"].sum() == 1200
    assert (both["high"] - both["low"] < 0.7 * (whole["high"] - whole["low"])).all()


def test_blank_and_deleted_rows_are_named(done, capsys):
    save(done.assign(label=done["label"].mask(done.index.isin([0, 3])))[:-5], "done.csv")
    assert shares()["labelled"].tolist() == [293]
    said = capsys.readouterr().err
    assert "left out 2 with no label: done.csv, rows 2, 5." in said
    assert "5 of the drawn rows are not in done.csv" in said


def test_missing_names_the_blank_that_r_writes(done):
    save(done.assign(label=done["label"].mask(done.index < 3)), "done.csv", na_rep="NA")
    assert "row 2: label is 'NA'" in refusal()
    assert shares("--missing", "NA")["labelled"].tolist() == [297]


def test_groups_with_too_few_labels_are_named(done, capsys):
    save(done[done["outlet"] == "Herald"][:12], "done.csv")
    found = shares(*BY)
    assert found["status"].tolist() == ["uncorrected", "too few labels"]
    assert found["share"].isna().tolist() == [True, False]
    assert "too few labels for Courier (0); Herald (12)." in capsys.readouterr().err
    sample(*BY, "--size", 40)
    assert "were drawn for Courier; Herald." in capsys.readouterr().err


def test_rows_with_no_score_are_neither_drawn_nor_counted(archive, capsys):
    archive.loc[:99, ["pcl", "pcl_score"]] = np.nan
    save(archive, "scored.csv")
    assert save(labelled(sample()), "done.csv")["article"].min() >= 10
    assert shares()["rows"].tolist() == [3900]
    assert "left out 100 with no score" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.assign(label=None), "No labels in done.csv"),
        (lambda rows: rows.assign(label="maybe"), "row 2: label is 'maybe'"),
        (lambda rows: rows.drop(columns="label"), "--label-column"),
        (lambda rows: rows.drop(columns="draw_key"), "a file from pcl sample"),
        (lambda rows: rows.assign(draw_key="x"), "row 2: draw_key is not as pcl sample wrote it"),
        (lambda rows: pd.concat([rows, rows[:1]]), "rows 2, 302: a drawn row is labelled twice"),
        (lambda rows: rows.assign(draw_key=sorted(rows["draw_key"])), "some columns are sorted"),
    ],
)
def test_labels_that_cannot_be_used_are_explained(done, change, message):
    save(change(done), "done.csv")
    assert message in refusal()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda _: scored_archive(seed=1), (), "labels from another archive. scored.csv does not"),
        (lambda _: scored_archive().pipe(lambda r: pd.concat([r, r[:1]])), (), "of 4,000 scored"),
        (lambda rows: rows.drop(columns="pcl_score"), (), "Give the output of pcl predict"),
        (lambda rows: rows.assign(pcl_score=1.5), (), "row 2: pcl_score is '1.5'"),
        (lambda rows: rows[:0], (), "no scored rows"),
        (lambda rows: rows, ("--by", "paper"), "no column 'paper'"),
        (lambda rows: rows.assign(status=1), ("--by", "status"), "have a column of that name"),
        (lambda rows: rows, ("--by", "article", "--plot", "a.png"), "limit of 200 for a plot"),
        (lambda rows: rows, ("--plot", "a.gif"), "Cannot draw a.gif"),
        (lambda _: scored_archive(10_001), ("--by", "text"), "limit of 10,000 groups"),
    ],
)
def test_an_archive_that_cannot_be_used_is_explained(archive, done, change, options, message):
    save(change(archive), "scored.csv")
    assert message in refusal(*options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--label-column", "Truth"), "--label-column"),
        ((*BY, "--size", 1), "--size 1 is for all groups together"),
        (("-o", "todo.pdf"), "Cannot write todo.pdf"),
    ],
)
def test_a_sample_that_cannot_be_drawn_is_explained(options, message):
    assert message in pcl("sample", "scored.csv", *options)


def test_labels_and_scores_are_never_overwritten(done):
    before = {name: Path(name).read_bytes() for name in ("scored.csv", "done.csv")}
    for name in before:
        assert name in pcl("sample", "scored.csv", "-o", name)
        refused = pcl("prevalence", "scored.csv", "--labels", "done.csv", "-o", name)
        assert f"{name} is the input" in refused
    assert before == {name: Path(name).read_bytes() for name in before}


def test_users_text_stays_text_and_is_found_again(archive):
    outlets = archive["outlet"].map({"Courier": "=1+1", "Herald": r"$\oops$"})
    save(archive.assign(outlet=outlets, text="=A" + archive["text"]), "scored.csv")
    assert save(labelled(sample(*BY)), "done.csv")["text"].str.startswith("'=A").all()
    found = shares(*BY, "--plot", "shares.svg")
    assert found["outlet"].tolist() == [r"$\oops$", "'=1+1"]
    assert r"$\oops$ (200 labelled)" in Path("shares.svg").read_text()


def test_the_labelled_file_is_a_training_table(done):
    settings = Corpus(source="table", path="done.csv", columns=Columns(group="article"))
    corpus = read_own_table(settings)
    assert corpus["text"].tolist() == done["text"].tolist()
    assert corpus["pcl"].tolist() == done["label"].tolist()


def test_from_articles_to_the_plot(monkeypatch):
    detector = phrase_detector()
    monkeypatch.setattr(Detector, "load", lambda *_: detector)
    endings = {"Courier": "The council met.", "Herald": "Pity these poor souls."}
    articles = [
        {"article": f"{outlet} {day}", "outlet": outlet, "text": f"It is day {day}.\n\n{ending}"}
        for outlet, ending in endings.items()
        for day in range(20)
    ]
    save(pd.DataFrame(articles), "articles.csv")
    options = ["--model", "any", "--split", "paragraphs", "-o", "scored.csv", "--force"]
    assert pcl("predict", "articles.csv", *options) is None
    todo = sample(*BY, kind="xlsx")
    assert not [name for name in todo if name.endswith(("pcl", "score", "compassion"))]
    todo.assign(label=todo["text"].str.contains("Pity")).to_excel("done.xlsx", index=False)
    found = shares(*BY, "--group", "article", "--plot", "shares.png", labels="done.xlsx")
    assert found[["share", "rows"]].to_numpy().tolist() == [[0, 40], [0.5, 40]]
    assert Path("shares.png").read_bytes().startswith(b"\x89PNG")


def test_neither_command_imports_torch(done):
    script = (
        "import sys; from pcl_detect.cli import app\n"
        "app(['sample', 'scored.csv'], standalone_mode=False)\n"
        "app(['prevalence', 'scored.csv', '--labels', 'done.csv'], standalone_mode=False)\n"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert b"share,low,high,flag_rate" in printed.stdout

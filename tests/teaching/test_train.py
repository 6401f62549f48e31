"""`pcl train` and `train_detector`."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from support.command import pcl
from support.project import ROOT

from pcl_detect import Detector, PclError, train_detector
from pcl_detect.core.labels import CATEGORIES
from pcl_detect.detector.review import review
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.models.calibration import Calibration, calibrate
from pcl_detect.tables.read import Source
from pcl_detect.teaching import school
from pcl_detect.teaching.examples import Columns, Example, corpus_of, read_examples
from pcl_detect.training.doubts import doubts_about


@pytest.fixture(scope="module")
def labels(corpus):
    """A rule that the parent does not know: half the texts end in a row of one word."""
    texts = corpus["text"][corpus["text"] != ""].str[:60].drop_duplicates()[:120].tolist()
    return pd.DataFrame(
        {"text": [t + " the the the" * (n % 2) for n, t in enumerate(texts)], "label": [0, 1] * 60}
    )


@pytest.fixture(scope="module")
def taught(phrases, labels, tmp_path_factory):
    parent = shutil.copytree(phrases, tmp_path_factory.mktemp("parent") / "news")
    manifest = json.loads((parent / "detector.json").read_text()) | {"trained_on": "dpm"}
    (parent / "detector.json").write_text(json.dumps(manifest))
    return train_detector(labels[:80], parent.parent / "mine", parent=parent)


def test_it_learns_what_its_parent_did_not_know(taught, labels):
    assert taught.chosen == max(taught.methods, key=taught.methods.get) != "threshold"
    assert taught.after["roc_auc"].low > taught.before["roc_auc"].value
    assert taught.flagging_everything["precision"].value == 0.5
    unseen = labels[80:]
    flags = Detector.load(taught.folder).predict(unseen["text"])["pcl"]
    assert (flags == unseen["label"]).mean() > 0.8
    printed = str(taught)
    assert str(taught.after["f1"]) in printed
    assert "More labels are needed" in printed
    assert "no better than chance" not in printed


def test_the_result_keeps_its_parents_categories_marks_and_terms(taught, phrases, parts):
    detector, parent = Detector.load(taught.folder), Detector.load(phrases)
    assert detector.labels == parent.labels
    assert detector.manifest.labels["metaphor"] == parent.manifest.labels["metaphor"]
    (reviewed,) = review(detector, [parts.dev["text"].iloc[0]], threshold=0)
    assert reviewed.marks[0].category in CATEGORIES
    card = (taught.folder / "README.md").read_text()
    assert "for research use only" in card
    assert "More labels are needed" in card


@pytest.mark.parametrize("method", school.METHODS)
def test_whichever_method_wins_is_what_is_served(method, phrases, labels, tmp_path, monkeypatch):
    monkeypatch.setattr(school, "METHODS", dict.fromkeys([method, "threshold"]))
    monkeypatch.setattr(school.School, "chosen", method)
    train_detector(labels[:40], tmp_path, parent=phrases)
    before, after = (Detector.load(each).predict(labels["text"]) for each in (phrases, tmp_path))
    same_order = before["pcl_score"].corr(after["pcl_score"], method="spearman") > 0.999
    assert same_order == (method == "threshold")
    marks = [Detector.load(each).token_scores(labels["text"][0])[0] for each in (phrases, tmp_path)]
    assert np.corrcoef(marks[0].pcl, marks[1].pcl)[0, 1] > 0.8


def test_it_can_be_trained_on_and_is_judged_only_by_new_rows(taught, labels, tmp_path):
    again = train_detector(labels, tmp_path / "again", parent=taught.folder)
    assert again.notes == ["Rows that only train, as mine has learnt from them: 80."]
    assert "| Own labels | 40 |" in (tmp_path / "again/README.md").read_text()
    with pytest.raises(PclError, match="mine has learnt from the others"):
        train_detector(labels[:85], tmp_path / "same", parent=taught.folder)


def test_it_can_be_exported_and_an_export_is_no_parent(taught, labels, tmp_path):
    assert pcl("export", taught.folder, "-o", tmp_path / "onnx") is None
    scores = [Detector.load(f).predict(labels["text"]) for f in (taught.folder, tmp_path / "onnx")]
    np.testing.assert_allclose(*(each["pcl_score"] for each in scores), atol=5e-3)
    with pytest.raises(PclError, match="it is an export"):
        train_detector(labels, tmp_path / "new", parent=tmp_path / "onnx")


@pytest.mark.parametrize(
    ("parent", "reason"),
    [
        ("format_1/svm", "counts words"),
        ("format_1/tiny", "trained layers"),
        ("format_2/committee", "committee"),
    ],
)
def test_a_parent_that_cannot_be_continued_is_refused_with_the_reason(
    labels, tmp_path, parent, reason
):
    with pytest.raises(PclError, match=reason):
        train_detector(labels, tmp_path / "new", parent=ROOT / "tests/released" / parent)
    assert list(tmp_path.iterdir()) == []


def test_the_command_reads_several_files_as_people_save_them(phrases, labels, tmp_path, capsys):
    named = labels.rename(columns={"text": "Comment", "label": "Rude"}).astype({"Rude": object})
    named.loc[0, "Rude"], named.loc[1, "Comment"] = None, ""
    named[:20].to_csv(tmp_path / "a.csv", sep=";", index=False)
    named[20:40].replace({0: "No", 1: "YES"}).to_excel(tmp_path / "b.xlsx", index=False)
    files = (tmp_path / "a.csv", tmp_path / "b.xlsx")
    options = ("--from", phrases, "--text-column", "comment", "--label-column", "rude")
    assert pcl("train", *files, *options, "-o", tmp_path / "mine") is None
    printed = capsys.readouterr().out
    assert "Taught phrases with 38 labels, 19 of them PCL." in printed
    assert "no text: 1.\nRows left out for having no label: 1." in printed
    assert "not empty" in pcl("train", *files, *options, "-o", tmp_path / "mine")


@pytest.mark.parametrize(
    ("change", "options", "problem"),
    [
        (lambda rows: rows[:19], {}, "10 different PCL texts .* there are 9"),
        (
            lambda rows: rows.assign(label=rows["label"].where(rows["label"] == 1)),
            {},
            "plain.*no label: 60",
        ),
        (lambda rows: rows.assign(page=rows.index % 8), {"group": "page"}, "Too few groups"),
        (lambda rows: rows.assign(label="maybe"), {}, "row 1: label is 'maybe'"),
        (lambda rows: rows.assign(draw_chance=2), {}, "row 1: draw_chance is '2'"),
        (lambda rows: rows[:0], {}, "there are 0"),
    ],
)
def test_unusable_labels_are_refused_and_nothing_is_written(
    phrases, labels, tmp_path, change, options, problem
):
    with pytest.raises(PclError, match=problem):
        train_detector(change(labels), tmp_path / "new", parent=phrases, **options)
    assert list(tmp_path.iterdir()) == []


def test_equal_texts_and_groups_stay_together_also_by_way_of_other_rows():
    rows = [("One", "a"), ("Two", "a"), ("two", "b"), ("Three", "b"), ("Four", ""), ("Five", "")]
    examples = [Example(text, n % 2, group, 1) for n, (text, group) in enumerate(rows)]
    corpus, notes = corpus_of(examples, [])
    assert pd.factorize(corpus["group"])[0].tolist() == [0, 0, 0, 0, 1, 2]
    assert notes == ["Texts that have both labels, and are learnt with both: 1."]


def test_a_released_samples_rows_weigh_by_their_chance():
    path = ROOT / "tests/released/labels/done.csv"
    corpus, _ = corpus_of(read_examples(Source(path), Columns()), [])
    assert corpus["weight"].tolist() == pytest.approx(1 / pd.read_csv(path)["draw_chance"])


def test_a_weighted_row_calibrates_like_that_many_rows():
    random = np.random.default_rng(0)
    gold = random.random(2000) < 0.5
    logits, copies = random.normal(2 * gold)[:, None], np.where(gold, 1, 5)
    rows = pd.DataFrame({"pcl": gold})
    weighted = calibrate(logits, rows.assign(weight=copies), ["pcl"])["pcl"]
    repeated = calibrate(logits.repeat(copies, 0), rows.loc[rows.index.repeat(copies)], ["pcl"])
    assert weighted.model_dump() == pytest.approx(repeated["pcl"].model_dump(), abs=0.05)
    assert weighted.intercept < calibrate(logits, rows, ["pcl"])["pcl"].intercept - 1


@pytest.mark.parametrize(("signal", "doubts"), [(0, 1), (3, 0)])
def test_a_detector_that_guesses_is_called_so(signal, doubts):
    gold = np.arange(400) % 2
    logits = np.random.default_rng(1).normal(signal * (gold - 0.5))[:, None]
    rows = pd.DataFrame({"pcl": gold, "group": np.arange(400)})
    found = doubts_about(
        Scorecard(rows, logits, {"pcl": Calibration(slope=1, intercept=0, threshold=0.5)})
    )
    assert ["no better than chance" in doubt for doubt in found] == [True] * doubts

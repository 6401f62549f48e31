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
from pcl_detect.detector.learnt import learnt_digest
from pcl_detect.detector.review import review
from pcl_detect.evaluation.probes import all_probes

RELEASED = ROOT / "tests/released"


@pytest.fixture(scope="module")
def phrases():
    """An export, which needs no training and loads in a moment."""
    return RELEASED / "format_3/export"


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


def scores(folder, texts):
    return Detector.load(folder).predict(texts)["pcl_score"].to_numpy()


def test_it_learns_what_its_parent_did_not_know(taught, labels):
    assert taught.chosen == max(taught.methods, key=taught.methods.get) == "strong"
    assert taught.after["roc_auc"].low > taught.before["roc_auc"].value == taught.methods["none"]
    unseen = labels[80:]
    flags = Detector.load(taught.folder).predict(unseen["text"])["pcl"]
    assert (flags == unseen["label"]).mean() > 0.8


def test_the_result_keeps_its_parents_categories_marks_and_terms(taught, phrases, parts):
    detector, parent = Detector.load(taught.folder), Detector.load(phrases)
    texts = parts.dev["text"][:5].tolist()
    categories = [f"{name}_score" for name in CATEGORIES]
    assert detector.predict(texts)[categories].equals(parent.predict(texts)[categories])
    assert detector.highlight(texts) == parent.highlight(texts)
    assert review(detector, texts, threshold=0)[0].marks[0].category in CATEGORIES
    assert "for research use only" in (taught.folder / "README.md").read_text()


def test_verdicts_keep_the_threshold_and_claim_no_share(taught, phrases):
    assert Detector.load(taught.folder).manifest.labels == Detector.load(phrases).manifest.labels
    assert not taught.fair_sample
    assert list(taught.before) == list(taught.after) == ["roc_auc"]
    printed, card = str(taught), (taught.folder / "README.md").read_text()
    assert "not taken for a fair sample" in printed
    assert "Precision" not in printed + card
    assert "pcl.precision" not in card
    assert "pcl.roc_auc" in card


def test_a_sample_sets_the_threshold_and_its_rows_alone_give_the_figures(phrases, labels, tmp_path):
    drawn = labels[:60].assign(draw_chance=np.where(labels["label"][:60], 1, 0.25))
    report = train_detector([drawn, labels[60:80]], tmp_path, parent=phrases)
    assert report.fair_sample
    assert report.flagging_everything["precision"].value == 0.2
    assert report.labels[1].pcl == 30
    threshold = Detector.load(tmp_path).manifest.labels["pcl"].threshold
    assert threshold == report.threshold != Detector.load(phrases).manifest.labels["pcl"].threshold
    assert str(report.after["f1"]) in str(report)
    assert "More labels are needed" in (tmp_path / "README.md").read_text()


def test_labels_that_bring_no_clear_gain_change_nothing(phrases, corpus, tmp_path):
    texts = corpus["text"][corpus["text"] != ""].drop_duplicates()
    agreed = Detector.load(phrases).predict(texts).assign(text=texts).sort_values("pcl_score")
    chances = np.random.default_rng(0).random(len(agreed))
    agreed["label"] = (chances < agreed["pcl_score"]).astype(int)
    report = train_detector(agreed[["text", "label"]], tmp_path, parent=phrases)
    assert report.chosen == "none"
    assert "the scores are unchanged" in str(report)
    assert (scores(tmp_path, texts) == scores(phrases, texts)).all()
    assert not Detector.load(tmp_path).manifest.learnt_texts


def test_the_probes_are_reported_as_both_detectors_flag_them(taught, phrases):
    for folder, figures in zip((phrases, taught.folder), taught.probes, strict=True):
        flags = Detector.load(folder).predict(all_probes()["text"])["pcl"]
        assert figures.pcl_flagged + figures.plain_flagged == flags.sum()
        assert figures.pcl + figures.plain == len(flags)
    assert "It does worse than its parent on the probes" in str(taught)


def test_the_end_of_a_long_text_teaches(phrases, labels, tmp_path):
    plain = labels["text"][::2].tolist()
    starts = [" ".join(np.roll(plain, number)[:5]) for number in range(100)]
    long = labels[:100].assign(text=starts + labels["label"][:100].map({0: "", 1: " the" * 30}))
    train_detector(long[:60], tmp_path, parent=phrases)
    assert np.corrcoef(scores(tmp_path, long["text"][60:]), long["label"][60:])[0, 1] > 0.8


def test_it_can_be_a_parent_and_is_judged_only_by_new_rows(taught, labels, tmp_path):
    assert Detector.load(taught.folder).manifest.learnt_texts == sorted(
        map(learnt_digest, labels["text"][:80])
    )
    again = train_detector(labels, tmp_path / "again", parent=taught.folder)
    assert again.notes == ["Rows that only teach, as mine has learnt from them: 80."]
    assert "| Own labels | 40 |" in (tmp_path / "again/README.md").read_text()
    with pytest.raises(PclError, match="mine has learnt from the others"):
        train_detector(labels[:85], tmp_path / "same", parent=taught.folder)


def test_a_detector_that_an_earlier_release_taught_is_corrected_and_exported(labels, tmp_path):
    parent, texts = RELEASED / "format_3/taught", labels["text"]
    report = train_detector(labels[:80], tmp_path / "mine", parent=parent)
    taught = Detector.load(tmp_path / "mine")
    assert (taught.predict(texts[80:])["pcl"] == labels["label"][80:]).mean() > 0.8
    flagged = taught.predict(all_probes()["text"])["pcl"].sum()
    assert flagged == report.probes[1].pcl_flagged + report.probes[1].plain_flagged
    assert pcl("export", tmp_path / "mine", "-o", tmp_path / "onnx") is None
    np.testing.assert_allclose(*(scores(tmp_path / f, texts) for f in ("onnx", "mine")), atol=5e-3)


def test_try_shows_what_changes_in_unlabelled_drafts(phrases, labels, tmp_path, capsys):
    labels[:80].to_csv(tmp_path / "labels.csv", index=False)
    drafts = {"a.txt": labels["text"][79:100], "b.txt": labels["text"][100:]}
    for name, texts in drafts.items():
        (tmp_path / name).write_text("\n\n".join(texts))
    tried = ("--try", tmp_path / "a.txt", tmp_path / "b.txt", tmp_path / "gone.txt")
    options = ("--from", phrases, "-o", tmp_path / "mine")
    assert pcl("train", tmp_path / "labels.csv", *tried, *options) is None
    printed, others = capsys.readouterr().out, labels["text"][80:]
    was, now = (Detector.load(f).predict(others)["pcl"] == 1 for f in (phrases, tmp_path / "mine"))
    assert f"drafts: 40.\nFlagged before: {was.sum()} ({was.mean():.0%}). " in printed
    assert f"Flagged now: {now.sum()} ({now.mean():.0%})." in printed
    assert "among the labels: 1." in printed
    assert "gone.txt" in printed
    assert f"Newly flagged: {(now & ~was).sum()}" in printed
    example = printed.partition("Newly flagged")[2].splitlines()[1]
    assert any(example.endswith(text) for text in others[now & ~was])


@pytest.mark.parametrize(
    ("parent", "reason"),
    [
        ("format_1/svm", "counts words"),
        ("format_1/tiny", "trained layers"),
        ("format_2/committee", "committee"),
        ("format_2/export", "export of trained layers"),
    ],
)
def test_a_parent_that_cannot_be_taught_is_refused_with_the_reason(
    labels, tmp_path, parent, reason
):
    with pytest.raises(PclError, match=reason):
        train_detector(labels, tmp_path / "new", parent=RELEASED / parent)
    assert list(tmp_path.iterdir()) == []


def test_the_command_reads_several_files_as_people_save_them(phrases, labels, tmp_path, capsys):
    named = labels.rename(columns={"text": "Comment", "label": "Rude"}).astype({"Rude": object})
    named.loc[0, "Rude"], named.loc[1, "Comment"] = None, ""
    named[:20].to_csv(tmp_path / "a.csv", sep=";", index=False)
    named[20:40].replace({0: "[fine]", 1: "RUDE"}).to_excel(tmp_path / "b.xlsx", index=False)
    files = (tmp_path / "a.csv", tmp_path / "b.xlsx")
    options = ("--from", phrases, "--text-column", "comment", "--label-column", "rude")
    options += ("--positive", "rude", "--fair-sample", "-o", tmp_path / "mine")
    assert pcl("train", *files, *options) is None
    printed = capsys.readouterr().out
    assert "Taught export with 38 labels, 19 of them PCL." in printed
    assert "no text: 1.\nRows left out for having no label: 1." in printed
    assert "plain text: '[fine]' (10)." in printed
    assert "are taken for a fair sample" in printed
    assert r"'\[fine\]'" in (tmp_path / "mine/README.md").read_text()
    assert "not empty" in pcl("train", *files, *options)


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
        (lambda rows: rows.assign(label="maybe"), {}, "row 1: label is 'maybe'.*--positive"),
        (lambda rows: rows.assign(label="maybe"), {"positive": "PCL"}, "'maybe' .120"),
        (lambda rows: rows.assign(draw_chance=2), {}, "row 1: draw_chance is '2'"),
        (lambda rows: rows[:1].assign(text="a" * 10**6 + "a"), {}, "row 1: .* past the limit"),
        (lambda rows: rows[:0], {}, "there are 0"),
        (lambda rows: rows, {"try_on": "nowhere"}, "no unlabelled paragraph.*nowhere"),
    ],
)
def test_unusable_labels_are_refused_and_nothing_is_written(
    phrases, labels, tmp_path, change, options, problem
):
    with pytest.raises(PclError, match=problem):
        train_detector(change(labels), tmp_path / "new", parent=phrases, **options)
    assert list(tmp_path.iterdir()) == []

"""Labels that taught a detector do not also correct it."""

import pandas as pd
import pytest
from support.archive import labelled, scored_archive
from support.command import pcl
from support.detectors import phrase_detector
from support.sampling import BY, refusal, sample, save, shares

from pcl_detect import Detector
from pcl_detect.detector.learnt import learnt_digest


@pytest.fixture
def score(tmp_path, monkeypatch):
    """Scores one archive with a detector that has learnt the given texts."""
    monkeypatch.chdir(tmp_path)
    save(scored_archive(400).drop(columns=["pcl", "pcl_score"]), "articles.csv")

    def scored(learnt, *options):
        detector = phrase_detector(["pcl"])
        digests = {"learnt_texts": list(map(learnt_digest, learnt))}
        detector.manifest = detector.manifest.model_copy(update=digests)
        monkeypatch.setattr(Detector, "load", lambda *_: detector)
        assert pcl("predict", "articles.csv", "-o", "scored.csv", *options) is None
        return pd.read_csv("scored.csv")

    return scored


@pytest.fixture
def done(score):
    assert list(score([]))[-2:] == ["pcl", "pcl_score"]
    return save(labelled(sample(*BY, "--size", 100)), "done.csv")


def test_the_digest_is_the_one_that_detectors_have_stored():
    assert learnt_digest("They do n\u2019t  know .") == "622e02363a"


@pytest.mark.parametrize("prefix", [(), ("--prefix", "new_")])
def test_the_labels_that_taught_the_detector_are_refused(score, done, prefix):
    scored = score(done["text"], *prefix)
    assert set(scored["text"][scored.iloc[:, -1] == 1]) == set(done["text"])
    assert "These labels taught the detector" in refusal(*BY, *prefix)


def test_of_a_new_sample_only_the_rows_that_taught_are_left_out(score, done, capsys):
    score(done["text"])
    fresh = save(labelled(sample(*BY, "--size", 120, "--seed", 1)), "fresh.csv")
    assert "pcl_learnt" not in fresh
    unseen = fresh[~fresh["text"].isin(done["text"])]
    assert 0 < len(unseen) < 120
    found = shares(*BY, "--labels", "done.csv", labels="fresh.csv")
    assert f"left out {220 - len(unseen)} of the labels" in capsys.readouterr().err
    counts = unseen.groupby("outlet")["label"].agg(["size", "sum"]).to_numpy().tolist()
    assert found[["labelled", "labelled_pcl"]].to_numpy().tolist() == counts

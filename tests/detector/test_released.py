"""What earlier releases stored and predicted."""

import json
import shutil

import pandas as pd
import pytest
from support.project import ROOT

from pcl_detect import Detector
from pcl_detect.core.labels import LABELS, score_column
from pcl_detect.core.params import load_params

FORMAT_1 = ROOT / "tests/released/format_1"
FORMAT_2 = ROOT / "tests/released/format_2"
SCORES = list(map(score_column, LABELS))


@pytest.mark.parametrize("name", ["svm", "tiny"])
def test_a_format_1_detector_answers_as_it_did(name, parts):
    detector, expected = Detector.load(FORMAT_1 / name), pd.read_csv(FORMAT_1 / f"{name}.csv")
    actual = detector.predict(parts.dev["text"], parts.dev["context"])
    assert actual.to_numpy(float) == pytest.approx(expected.drop(columns="id").to_numpy(), abs=1e-3)
    assert any(detector.highlight(parts.dev["text"]))


# Processors differ in how they round int8 products.
@pytest.mark.parametrize(("name", "tolerance"), [("committee", 1e-3), ("export", 0.02)])
def test_a_format_2_detector_answers_as_it_did(name, tolerance, parts):
    detector, expected = Detector.load(FORMAT_2 / name), pd.read_csv(FORMAT_2 / f"{name}.csv")
    actual = detector.predict(parts.dev["text"], parts.dev["context"])
    assert actual[SCORES].to_numpy() == pytest.approx(expected[SCORES].to_numpy(), abs=tolerance)
    assert any(detector.highlight(parts.dev["text"]))


@pytest.mark.parametrize("made", ["format_1/svm", "format_2/committee", "today"])
def test_the_order_of_a_manifests_keys_means_nothing(made, phrases, parts, tmp_path):
    original = phrases if made == "today" else FORMAT_1.parent / made
    manifest = shutil.copytree(original, tmp_path / "sorted") / "detector.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()), sort_keys=True))
    before, after = Detector.load(original), Detector.load(manifest.parent)
    pd.testing.assert_frame_equal(
        after.predict(parts.dev["text"]), before.predict(parts.dev["text"])
    )
    assert after.digest == before.digest


def test_every_entry_of_the_second_params_can_be_planned():
    params = load_params(FORMAT_2 / "params.yaml")
    assert params.members_of("best") == ["deep_mpnet", "deep_large", "deep_categories"]
    for name in params.model:
        params.check_committee(name)


def test_a_format_1_highlighter_scores_tokens_without_categories():
    blank, examined = Detector.load(FORMAT_1 / "tiny").examine(["", "  Poor &amp; alone"])
    scores = examined.tokens()
    assert blank is None
    assert scores.categories is None
    assert (scores.offsets.min(), scores.offsets.max()) == (2, 18)


# Training amplifies the rounding by which processors differ.
@pytest.mark.parametrize(("name", "tolerance"), [("svm", 1e-5), ("tiny", 0.02)])
def test_the_pipeline_still_predicts_the_sample_as_it_did(trained, name, tolerance):
    expected = pd.read_csv(FORMAT_1 / f"{name}.csv")
    actual = pd.read_csv(trained.root / f"metrics/predictions/{name}.csv")
    assert actual["id"].equals(expected["id"])
    assert actual[SCORES].to_numpy() == pytest.approx(expected[SCORES].to_numpy(), abs=tolerance)


def test_the_first_params_still_run(project):
    assert load_params(FORMAT_1 / "params.yaml").model["best"].negative_share == 0.15
    before = project.results()
    shutil.copy(FORMAT_1 / "params.yaml", project.root)
    project.set({"models": ["svm"], "corpus.source": "sample"})
    project.run("dvc", "repro", "evaluate@svm")
    assert project.results() == before

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import transformers
from scipy.special import expit

from pcl_detect import Detector, PclError
from pcl_detect.core.labels import LABELS
from pcl_detect.core.limits import LONGEST_TEXT
from pcl_detect.detector.folder import FORMAT_VERSION

TEXT = "These poor homeless souls don\u2019t know what\u2019s good for them, and need our help."


@pytest.fixture(params=["svm", "tiny"])
def folder(request, trained):
    return trained.root / "data/models" / request.param


def test_predictions_match_the_evaluate_stage(folder, trained, parts):
    expected = pd.read_csv(trained.root / f"metrics/predictions/{folder.name}.csv").drop(
        columns="id"
    )
    actual = Detector.load(folder).predict(parts.dev["text"], parts.dev["context"])
    assert list(actual) == list(expected)
    assert actual.index.equals(parts.dev.index)
    np.testing.assert_allclose(actual.to_numpy(float), expected, atol=1e-3)


def test_empty_texts_keep_their_rows(folder):
    detector = Detector.load(folder)
    result = detector.predict(["", TEXT, None, " \n", float("nan")])
    assert result.isna().all(axis=1).tolist() == [True, False, True, True, True]
    assert result.iloc[1].tolist() == detector.predict(TEXT).iloc[0].tolist()
    assert detector.predict([]).dtypes.equals(result.dtypes)


def test_highlights_point_into_the_text_as_typed(folder, corpus):
    detector, plain = Detector.load(folder), corpus["text"][0]
    typed = "  " + plain.replace(" ", " \n ")
    (spans,), (typed_spans,) = detector.highlight([plain]), detector.highlight([typed])
    assert spans
    assert [typed[a:b].split() for a, b in typed_spans] == [plain[a:b].split() for a, b in spans]


def test_a_missing_keyword_is_found_in_the_text(tiny):
    detector = Detector.load(tiny)
    found = detector.predict([TEXT])
    assert found.equals(detector.predict([TEXT], ["Homeless"]))
    assert not found.equals(detector.predict([TEXT], ["women"]))
    assert not found.equals(detector.predict([TEXT], find_keywords=False))


def test_the_end_of_a_long_text_counts(tiny, corpus):
    detector, filler = Detector.load(tiny), "the council met. " * 200
    scores = detector.predict([filler, filler + corpus["text"][0]], "women").filter(like="_score")
    assert (scores.iloc[1] > scores.iloc[0] + 1e-3).any()


def test_the_folder_is_a_stock_model_with_no_pickle(tiny):
    detector = Detector.load(tiny)
    stock = transformers.pipeline("text-classification", str(tiny), top_k=None)
    (answers,) = stock([{"text": "women", "text_pair": "They need us."}])
    ours = detector.predict(["They need us."], ["women"]).iloc[0]
    assert {answer["label"] for answer in answers} == set(LABELS)
    for answer in answers:
        fit, raw = detector.manifest.labels[answer["label"]], answer["score"]
        calibrated = expit(fit.slope * np.log(raw / (1 - raw)) + fit.intercept)
        assert ours[f"{answer['label']}_score"] == pytest.approx(calibrated, abs=2e-3)
    assert {path.suffix for path in tiny.iterdir()} == {".json", ".md", ".safetensors"}


def test_damage_to_any_file_but_the_card_is_named(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "README.md").write_text("Our own card.")
    assert Detector.load(copy).manifest == Detector.load(folder).manifest
    for path in set(copy.iterdir()) - {copy / "README.md"}:
        content = path.read_bytes()
        path.write_bytes(content[:-2] + b"!!")
        with pytest.raises(PclError, match=f"damaged: {path.name}"):
            Detector.load(path.parent)
        path.write_bytes(content)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "detector.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(PclError, match=rf"format {FORMAT_VERSION + 1}.*Upgrade"):
        Detector.load(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([["a", 7]], "Text 2 is of type int"),
        ([["a"], ["x", "y"]], "1 texts but 2 keywords"),
        ([["a" * (LONGEST_TEXT + 1)]], "limit of 1,000,000"),
        ([pd.DataFrame({"text": ["a"]})], "one column"),
    ],
)
def test_bad_arguments_are_named(svm, arguments, message):
    with pytest.raises(PclError, match=message):
        Detector.load(svm).predict(*arguments)

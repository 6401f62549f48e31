"""`pcl export`, and the detectors that it writes."""

import json
import re
import sys

import numpy as np
import pytest
from onnx import numpy_helper, parser
from support.command import pcl
from support.project import ROOT, Project
from support.tiny import FAMILIES, tiny_recipe

from pcl_detect import Detector
from pcl_detect.export.folder import export_detector
from pcl_detect.export.int8 import quantise
from pcl_detect.labels import LABELS, score_column
from pcl_detect.models.calibration import Calibration
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.network import Network
from pcl_detect.models.transformer import TransformerScorer
from pcl_detect.scoring.committee import CommitteeScorer, Mix, Seat
from pcl_detect.scoring.exported import open_session
from pcl_detect.scoring.folder import Manifest, load_manifest, load_scorer, save_detector

RELEASED = ROOT / "tests/released/format_1"
SCORES = list(map(score_column, LABELS))


@pytest.fixture(scope="module")
def texts(corpus):
    return [*corpus["text"][:40], "", "A [SEP] b", " ".join(corpus["text"][:5])]


@pytest.fixture(scope="module")
def int8(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    assert pcl("export", RELEASED / "tiny", "-o", folder, "--int8") is None
    return folder


def scores(folder, texts):
    return Detector.load(folder).predict(texts)[SCORES].to_numpy(float)


@pytest.mark.parametrize("family", FAMILIES)
def test_float32_agrees_with_torch(encoders, texts, tmp_path, family):
    recipe = tiny_recipe(encoders[family], 1, pooling="mean" if family == "mpnet" else "first")
    network = Network.pretrained(recipe, LABELS, 0)
    scorer = TransformerScorer.of(network, recipe.encoder, True, Highlighter(32, categories=True))
    fits = dict.fromkeys(LABELS, Calibration(slope=2, intercept=-1, threshold=0.5))
    manifest = Manifest(kind="transformer", trained_on="sample", keywords=["women"], labels=fits)
    save_detector(before := tmp_path / "torch", manifest, scorer)
    export_detector(before, after := tmp_path / "onnx")

    np.testing.assert_allclose(scores(after, texts), scores(before, texts), atol=1e-3)
    marks = [Detector.load(folder).token_scores(texts[-2:]) for folder in (before, after)]
    for expected, actual in zip(*marks, strict=True):
        for part, exported in zip(expected, actual, strict=True):
            np.testing.assert_allclose(exported, part, atol=1e-3)


def test_int8_is_close_and_no_score_depends_on_its_batch(int8, texts):
    together = scores(int8, texts)
    assert 1e-4 < np.nanmax(abs(together - scores(RELEASED / "tiny", texts))) < 0.1
    detector = Detector.load(int8)
    alone = [detector.predict([text])[SCORES].to_numpy(float)[0] for text in texts]
    np.testing.assert_allclose(alone, together, atol=2e-6)


def test_int8_keeps_its_precision_beside_shifted_and_wide_channels():
    random = np.random.default_rng(0)
    states = random.normal(size=(200, 64)).astype(np.float32)
    weight = random.normal(size=(64, 8)).astype(np.float32)
    states[:, 0] += 100
    states[:, 1] *= 100
    weight[1] /= 100
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 20]>
        product (float[N, 64] states) => (float[N, 8] result) { result = MatMul(states, weight) }
    """)
    model.graph.initializer.append(numpy_helper.from_array(weight, "weight"))
    quantise(model, [{"states": states[:100]}])
    (result,) = open_session(model.SerializeToString()).run(None, {"states": states[100:]})
    exact = states[100:] @ weight
    assert 0 < (result - exact).std() < 0.015 * exact.std(axis=0).mean()
    # Processors without VNNI add two products of a byte and a weight in 16 bits.
    (rounded,) = (each for each in model.graph.initializer if each.name == "result/weight")
    assert 2 * 255 * int(abs(numpy_helper.to_array(rounded)).max()) <= np.iinfo(np.int16).max


def test_an_export_runs_without_torch_and_as_the_docs_show(int8):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.S)
    script = f"""{example.replace("exported/", "")}
import sys
from pcl_detect import Detector
detector = Detector.load(".")
assert detector.highlight(text) is not None
print(detector.predict(text, keyword)["pcl_score"][0])
assert not {{"torch", "transformers"}} & set(sys.modules)
"""
    theirs, ours = map(json.loads, Project(int8).run(sys.executable, "-c", script).splitlines())
    assert theirs["pcl"] == pytest.approx(ours, abs=1e-5)


def assert_every_command_takes(model, folder):
    (draft := folder / "draft.md").write_text("These poor souls just need our help.")
    assert pcl("predict", draft, "--model", model) is None
    assert pcl("explain", draft, "--model", model, "-o", folder / "page.html") is None
    assert pcl("check", draft, "--model", model, "--threshold", "0") == 1


def test_every_command_takes_an_export(int8, tmp_path):
    assert_every_command_takes(int8, tmp_path)


def test_a_committee_exports_its_transformers(texts, tmp_path):
    manifests = {name: load_manifest(RELEASED / name) for name in ("tiny", "svm")}
    shares = dict.fromkeys(LABELS, 1)
    mix = Mix(
        seats=[Seat(name=name, kind=each.kind, shares=shares) for name, each in manifests.items()],
        labels=LABELS,
    )
    members = [load_scorer(RELEASED / name, each, "cpu") for name, each in manifests.items()]
    manifest = manifests["tiny"].model_copy(update={"kind": "committee"})
    save_detector(before := tmp_path / "torch", manifest, CommitteeScorer(mix, members))
    export_detector(before, after := tmp_path / "onnx")
    assert (after / "members/tiny/model.onnx").exists()
    assert_every_command_takes(before, tmp_path)
    np.testing.assert_allclose(scores(after, texts), scores(before, texts), atol=1e-3)


def test_what_cannot_be_exported_is_refused(int8, tmp_path):
    assert "not empty" in pcl("export", RELEASED / "tiny", "-o", int8)
    for model in (RELEASED / "svm", int8):
        assert "already runs without torch" in pcl("export", model, "-o", tmp_path)

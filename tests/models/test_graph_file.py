"""An export's weights are mapped from its file, and score as if they had been read."""

import pickle
import shutil

import numpy as np
import onnx
import pytest
from onnx.external_data_helper import load_external_data_for_model, uses_external_data
from support.project import ROOT

from pcl_detect import Detector
from pcl_detect.models.exported import INPUTS, open_session
from pcl_detect.models.graph_file import GraphFile

EXPORT = ROOT / "tests/released/format_2/export"
TEXTS = ["These poor souls just need our help."]


def test_the_runtime_gets_the_same_graph_without_its_weights(tmp_path):
    file = shutil.copy(EXPORT / "model.onnx", tmp_path)
    mapped = GraphFile.open(tmp_path / "model.onnx")
    slim = mapped.for_runtime()
    assert len(slim) < len(mapped) / 2
    model = onnx.load_from_string(slim)
    moved = list(filter(uses_external_data, model.graph.initializer))
    load_external_data_for_model(model, str(tmp_path))
    for tensor in moved:
        tensor.ClearField("data_location")
    assert model == onnx.load(file)

    ids = np.arange(5, 45).reshape(2, -1)
    feed = dict(zip(INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
    results = (open_session(graph).run(None, feed) for graph in (mapped, mapped[:]))
    for ours, read in zip(*results, strict=True):
        np.testing.assert_array_equal(ours, read)


@pytest.mark.parametrize("fate", ["deleted", "replaced", "pickled"])
def test_a_loaded_export_outlives_its_folder(tmp_path, fate):
    detector = Detector.load(folder := shutil.copytree(EXPORT, tmp_path / "export"))
    if fate == "pickled":
        detector = pickle.loads(pickle.dumps(detector))
    shutil.rmtree(folder)
    if fate == "replaced":
        folder.mkdir()
        (folder / "model.onnx").write_bytes(bytes((EXPORT / "model.onnx").stat().st_size))
    assert detector.predict(TEXTS).equals(Detector.load(EXPORT).predict(TEXTS))

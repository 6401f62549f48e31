"""The reading of the probes that the package keeps."""

import numpy as np
from support.project import ROOT

from pcl_detect.detector.names import STARTER
from pcl_detect.evaluation.probes import all_probes
from pcl_detect.teaching import probing
from pcl_detect.teaching.parents import Parent

RELEASED = ROOT / "tests/released/format_3"


def test_a_kept_reading_serves_only_its_own_detector_and_probes(tmp_path, monkeypatch):
    monkeypatch.setattr(probing, "KEPT", tmp_path / "kept.safetensors")
    parent = Parent.find(RELEASED / "export")
    fresh = probing.probe_evidence(parent)
    probing.keep_evidence(parent)
    kept = probing.kept_evidence(parent)
    assert (kept.highest() == fresh.highest()).all()
    np.testing.assert_allclose(kept.means, fresh.means, atol=0.002)

    assert probing.kept_evidence(Parent.find(RELEASED / "phrases")) is None
    monkeypatch.setattr(probing, "all_probes", lambda: all_probes()[1:])
    assert len(probing.probe_evidence(parent).sizes) == len(fresh.sizes) - 1


def test_the_package_keeps_the_reading_of_todays_starter_and_probes():
    assert probing.kept_evidence(Parent.find(STARTER)), "Run python scripts/read_probes.py"

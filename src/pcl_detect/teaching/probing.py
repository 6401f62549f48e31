"""The probes as the parent reads them.

Reading them takes longer than most tables of labels do, so the package keeps `starter`'s reading.
"""

from dataclasses import asdict

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.files import whole
from pcl_detect.detector.names import SHIPPED
from pcl_detect.evaluation.probes import all_probes
from pcl_detect.teaching.evidence import Evidence
from pcl_detect.teaching.parents import Parent

KEPT = SHIPPED / "starter_probes.safetensors"


def probe_evidence(parent: Parent) -> Evidence:
    return kept_evidence(parent) or parent.evidence(all_probes()["text"])


def kept_evidence(parent: Parent) -> Evidence | None:
    """None unless it is of this very detector and of today's probes."""
    if not KEPT.is_file():
        return None
    with safe_open(KEPT, "numpy") as file:
        if file.metadata() != _key(parent):
            return None
        sizes, logits, means = map(file.get_tensor, ("sizes", "logits", "means"))
    return Evidence(sizes, logits, means.astype(np.float32))


def keep_evidence(parent: Parent) -> None:
    found = parent.evidence(all_probes()["text"])
    arrays = asdict(found) | {"means": found.means.astype(np.float16)}
    with whole(KEPT) as draft:
        draft.write_bytes(save(arrays, _key(parent)))


def _key(parent: Parent) -> dict[str, str]:
    return {"of": fingerprint([parent.manifest.digest, *all_probes()["text"]], [])}

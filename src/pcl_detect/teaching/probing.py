"""The probes as the parent reads them."""

from pcl_detect.evaluation.probes import all_probes
from pcl_detect.teaching.evidence import Evidence
from pcl_detect.teaching.parents import Parent


def probe_evidence(parent: Parent) -> Evidence:
    return parent.evidence(all_probes()["text"])

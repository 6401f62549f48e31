"""What a stored detector makes of validation and dev, computed from the stored features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pcl_detect.corpora.spans import texts_by_row, with_spans
from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.spans import span_scores
from pcl_detect.models.calibration import Scores
from pcl_detect.models.store import load_manifest


@dataclass(frozen=True)
class Outputs:
    validation: Scores
    dev: Scores
    spans: dict[str, Any] | None = None


def stored_outputs(
    folder: Path, parts: Parts, matrices: Path, pairs: Path, trunk: Path, device: str
) -> Outputs:
    """Of a detector of either kind, which reads only its own features."""
    manifest = load_manifest(folder)
    if manifest.kind == "classical":
        return classical_outputs(folder, list(manifest.labels), matrices)
    return transformer_outputs(folder, parts, pairs, trunk, device)


def classical_outputs(folder: Path, labels: Sequence[str], matrices: Path) -> Outputs:
    from pcl_detect.features.tfidf import load_matrix
    from pcl_detect.models.classical import ClassicalScorer

    score = ClassicalScorer.load(folder, labels).matrix_logits
    return Outputs(score(load_matrix(matrices, "validation")), score(load_matrix(matrices, "dev")))


def transformer_outputs(
    folder: Path, parts: Parts, pairs: Path, trunk: Path, device: str
) -> Outputs:
    from pcl_detect.models.inputs import Inputs
    from pcl_detect.models.transformer import TransformerScorer

    scorer, inputs = TransformerScorer.load(folder, device), Inputs.load(pairs, trunk)
    validation, dev = (
        inputs.logits(scorer.network, rows.index.to_numpy())
        for rows in (parts.validation, parts.dev)
    )
    marked = with_spans(parts.dev)
    if not scorer.highlighter or marked.empty:
        return Outputs(validation, dev)
    found = scorer.highlighter.spans(scorer.network, inputs, texts_by_row(marked))
    return Outputs(validation, dev, span_scores(marked, found))

"""From a detector's folder to that of its export."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from onnx import helper

from pcl_detect.cards.probes import load_probes
from pcl_detect.errors import PclError
from pcl_detect.export.graph import network_graph
from pcl_detect.export.highlighter import highlighter_graph
from pcl_detect.export.int8 import quantise
from pcl_detect.features.families import NAMES
from pcl_detect.features.pairs import tokenize_pairs
from pcl_detect.models.calibration import Calibration
from pcl_detect.models.job import Scorer
from pcl_detect.models.transformer import TransformerScorer
from pcl_detect.scoring.committee import CommitteeScorer
from pcl_detect.scoring.exported import ExportedScorer, ExportSettings, batches
from pcl_detect.scoring.folder import load_manifest, load_scorer, save_detector
from pcl_detect.text import normalise

_UNFITTED = Calibration(slope=1, intercept=0, threshold=0.5)
_CARD_NOTE = """
## Export

This folder is an ONNX export in {precision}. The scores above are those of the original.
"""


def export_detector(source: Path, target: Path, *, int8: bool = False) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise PclError(f"{target} is not empty. Name a new or empty folder.")
    manifest = load_manifest(source)
    scorer = load_scorer(source, manifest, "cpu")
    members = scorer.members if isinstance(scorer, CommitteeScorer) else [scorer]
    if not any(isinstance(member, TransformerScorer) for member in members):
        raise PclError(f"{source} already runs without torch, so there is nothing to export.")

    if isinstance(scorer, TransformerScorer):
        scorer = _exported(scorer, manifest.labels, int8)
        manifest = manifest.model_copy(update={"kind": "onnx"})
    elif isinstance(scorer, CommitteeScorer):
        scorer = _committee(scorer, int8)
    save_detector(target, manifest, scorer)
    if (card := source / "README.md").is_file():
        note = _CARD_NOTE.format(precision="int8" if int8 else "float32")
        (target / card.name).write_bytes(card.read_bytes() + note.encode())


def _committee(committee: CommitteeScorer, int8: bool) -> CommitteeScorer:
    """A member's own `scores` are not calibrated: only the mean of the logits is."""
    seats, members = list(committee.mix.seats), list[Scorer](committee.members)
    for place, (seat, member) in enumerate(zip(seats, members, strict=True)):
        if isinstance(member, TransformerScorer):
            print(f"Member {place + 1} of {len(seats)}: {seat.name}", file=sys.stderr)
            seats[place] = seat.model_copy(update={"kind": "onnx"})
            members[place] = _exported(member, dict.fromkeys(seat.shares, _UNFITTED), int8)
    return replace(
        committee, mix=committee.mix.model_copy(update={"seats": seats}), members=members
    )


def _exported(scorer: TransformerScorer, fits: dict[str, Calibration], int8: bool) -> Scorer:
    network, given, highlighter = scorer.network, scorer.settings, scorer.highlighter
    if not network.layers:
        raise PclError(f"Only these encoder families can be exported: {', '.join(NAMES)}.")
    print("Tracing the network.", file=sys.stderr)
    graph = network_graph(scorer, list(fits.values()))
    if int8:
        print("Rounding it to int8.", file=sys.stderr)
        texts, keywords = _examples()
        contexts = keywords if given.keyword else None
        pairs = tokenize_pairs(scorer.tokenizer, texts, contexts, given.max_tokens)
        quantise(graph, (feed for _, feed in batches(pairs.tokens)))
    thresholds = {label: fit.threshold for label, fit in fits.items()}
    helper.set_model_props(graph, {"thresholds": json.dumps(thresholds)})
    settings = ExportSettings(
        keyword=given.keyword,
        max_tokens=given.max_tokens,
        highlight_threshold=highlighter.threshold.item() if highlighter else None,
    )
    marking = highlighter_graph(highlighter).SerializeToString() if highlighter else None
    return ExportedScorer(
        settings, scorer.tokenizer.backend_tokenizer, graph.SerializeToString(), marking
    )


def _examples() -> tuple[Sequence[str], Sequence[str]]:
    """The card's probes, three to a paragraph, so that exporting needs no corpus."""
    probes = load_probes()
    paragraphs = probes.groupby(probes.index // 3).agg({"text": " ".join, "community": "first"})
    return list(map(normalise, paragraphs["text"])), paragraphs["community"].tolist()

"""From a detector's folder to that of its export."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from onnx import ModelProto, helper

from pcl_detect.core.errors import PclError, note
from pcl_detect.core.text import normalise
from pcl_detect.detector.committee import CommitteeScorer
from pcl_detect.detector.folder import load_manifest, load_scorer, save_detector
from pcl_detect.detector.names import locate
from pcl_detect.detector.placing import new_detector_folder
from pcl_detect.evaluation.probes import load_probes
from pcl_detect.features.families import NAMES
from pcl_detect.features.pairs import tokenize_pairs
from pcl_detect.models.calibration import Calibration
from pcl_detect.models.exported import ExportedScorer, ExportSettings, batches
from pcl_detect.models.exported_trunk import ExportedTrunk
from pcl_detect.models.job import Scorer
from pcl_detect.models.phrase_scorer import PhraseScorer
from pcl_detect.models.torch_trunk import TorchTrunk
from pcl_detect.models.transformer import TransformerScorer
from pcl_detect.models.trunks import Trunk
from pcl_detect.training.export.graph import network_graph, trunk_graph
from pcl_detect.training.export.highlighter import highlighter_graph
from pcl_detect.training.export.int8 import quantise

_UNFITTED = Calibration(slope=1, intercept=0, threshold=0.5)
_CARD_NOTE = """
## Export

This folder is an ONNX export in {precision}. The scores above are those of the original.
"""


def export_detector(source: Path, target: Path, *, int8: bool = False) -> None:
    with new_detector_folder(target) as draft:
        manifest = load_manifest(folder := locate(source))
        scorer = load_scorer(folder, manifest, "cpu")
        members = scorer.members if isinstance(scorer, CommitteeScorer) else [scorer]
        if not any(map(_needs_torch, members)):
            raise PclError(f"{source} already runs without torch, so there is nothing to export.")

        if isinstance(scorer, TransformerScorer):
            scorer = _exported(scorer, manifest.labels, int8)
            manifest = manifest.model_copy(update={"kind": "onnx"})
        elif isinstance(scorer, PhraseScorer):
            scorer = replace(scorer, trunk=_exported_trunk(scorer.trunk, int8))
        elif isinstance(scorer, CommitteeScorer):
            scorer = _committee(scorer, int8)
        save_detector(draft, manifest, scorer)
        if (card := folder / "README.md").is_file():
            note = _CARD_NOTE.format(precision="int8" if int8 else "float32")
            text = card.read_bytes().replace(b"library_name: transformers\n", b"", 1)
            (draft / card.name).write_bytes(text + note.encode())


def _needs_torch(scorer: Scorer) -> bool:
    if isinstance(scorer, PhraseScorer):
        return isinstance(scorer.trunk, TorchTrunk)
    return isinstance(scorer, TransformerScorer)


def _committee(committee: CommitteeScorer, int8: bool) -> CommitteeScorer:
    """A member's own `scores` are not calibrated: only the mean of the logits is."""
    seats, members = list(committee.mix.seats), list[Scorer](committee.members)
    trunks: dict[str, Trunk] = {}
    for place, (seat, member) in enumerate(zip(seats, members, strict=True)):
        note(f"Member {place + 1} of {len(seats)}: {seat.name}")
        if isinstance(member, TransformerScorer):
            # Its graph holds its frozen layers too.
            seats[place] = seat.model_copy(update={"kind": "onnx", "trunk_of": None})
            members[place] = _exported(member, dict.fromkeys(seat.shares, _UNFITTED), int8)
        elif isinstance(member, PhraseScorer):
            if not seat.trunk_of:
                trunks[seat.name] = _exported_trunk(member.trunk, int8)
            members[place] = replace(member, trunk=trunks[seat.trunk_of or seat.name])
    return replace(
        committee, mix=committee.mix.model_copy(update={"seats": seats}), members=members
    )


def _exported_trunk(trunk: Trunk, int8: bool) -> Trunk:
    """The heads are small, and run as they are."""
    if not isinstance(trunk, TorchTrunk):
        return trunk
    note("Tracing the encoder.")
    graph, given = trunk_graph(trunk), trunk.settings
    if int8:
        _round(graph, trunk.tokenizer, given.keyword, given.max_tokens)
    return ExportedTrunk(given, trunk.tokenizer.backend_tokenizer, graph.SerializeToString())


def _round(graph: ModelProto, tokenizer: Any, keyword: bool, max_tokens: int) -> None:
    note("Rounding it to int8.")
    texts, keywords = _examples()
    pairs = tokenize_pairs(tokenizer, texts, keywords if keyword else None, max_tokens)
    quantise(graph, (feed for _, feed in batches(pairs.tokens)))


def _exported(scorer: TransformerScorer, fits: dict[str, Calibration], int8: bool) -> Scorer:
    network, given, highlighter = scorer.network, scorer.settings, scorer.highlighter
    if not network.layers:
        raise PclError(f"Only these encoder families can be exported: {', '.join(NAMES)}.")
    note("Tracing the network.")
    graph = network_graph(scorer, list(fits.values()))
    if int8:
        _round(graph, scorer.tokenizer, given.keyword, given.max_tokens)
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

"""Scoring text with an ONNX export, on the CPU and without torch."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from tokenizers import Tokenizer

from pcl_detect.core.files import read_json, write_json
from pcl_detect.core.text import Span
from pcl_detect.features.pairs import Pairs, tokenize_pairs
from pcl_detect.features.tokens import Tokens
from pcl_detect.models.calibration import Scores
from pcl_detect.models.graph_file import GraphFile
from pcl_detect.models.marks import Marks
from pcl_detect.models.plain.tokenizer import PlainTokenizer

INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_NETWORK_FILE = "model.onnx"
_HIGHLIGHTER_FILE = "highlighter.onnx"
_TOKENIZER_FILE = "tokenizer.json"
_SETTINGS_FILE = "input.json"

Feed = dict[str, NDArray[np.int64]]


class ExportSettings(BaseModel, frozen=True):
    keyword: bool
    max_tokens: int
    highlight_threshold: float | None


def open_session(graph: bytes | GraphFile) -> Any:
    # It reports to its maker unless this is set before the import, and drafts must stay local.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # As torch does. 0 takes the physical cores.
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdigit() else 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if isinstance(graph, GraphFile):
        setting = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(setting, str(graph.path.parent))
        graph = graph.for_runtime()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def batches(tokens: Tokens) -> Iterator[tuple[list[int], Feed]]:
    """Sequences of one length go together: nothing is padded, and no row's rounding changes."""
    for length in np.unique(tokens.lengths):
        for batch in tokens.batches(np.flatnonzero(tokens.lengths == length)):
            taken = tokens.take(batch)
            parts = (taken.ids, np.ones_like(taken.ids), taken.types)
            shaped = (part.reshape(-1, length).astype(np.int64) for part in parts)
            yield batch, dict(zip(INPUTS, shaped, strict=True))


@dataclass(frozen=True)
class ExportedScorer:
    settings: ExportSettings
    tokenizer: Tokenizer
    network: bytes | GraphFile
    highlighter: bytes | None

    @cached_property
    def _network(self) -> Any:
        return open_session(self.network)

    @cached_property
    def _highlighter(self) -> Any:
        return self.highlighter and open_session(self.highlighter)

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> Scores:
        """A paragraph of several windows gets the highest score among them."""
        pairs = self._pairs(texts, contexts)
        highest = np.full((len(texts), self._network.get_outputs()[0].shape[1]), -np.inf)
        for windows, feed in batches(pairs.tokens):
            np.maximum.at(highest, pairs.rows[windows], self._network.run(["logits"], feed)[0])
        return highest

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        marks = self.marks(texts, contexts)
        return marks.spans(dict(enumerate(texts))) if marks else [[] for _ in texts]

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None:
        if not self._highlighter:
            return None
        pairs = self._pairs(texts, contexts)
        by_window: dict[int, NDArray[np.float32]] = {}
        for windows, feed in batches(pairs.tokens):
            (states,) = self._network.run(["states"], feed)
            by_window |= dict(
                zip(windows, self._highlighter.run(None, {"states": states})[0], strict=True)
            )
        return Marks(
            np.repeat(pairs.rows, pairs.tokens.lengths),
            pairs.offsets,
            np.concatenate([by_window[window] for window in sorted(by_window)]),
            np.array([self.settings.highlight_threshold], np.float32),
        )

    def _pairs(self, texts: Sequence[str], contexts: Sequence[str]) -> Pairs:
        given = self.settings
        tokenizer = PlainTokenizer(self.tokenizer)
        return tokenize_pairs(
            tokenizer, texts, contexts if given.keyword else None, given.max_tokens
        )

    def save(self, folder: Path) -> None:
        write_json(folder / _SETTINGS_FILE, self.settings.model_dump())
        self.tokenizer.no_truncation()
        self.tokenizer.save(str(folder / _TOKENIZER_FILE))
        (folder / _NETWORK_FILE).write_bytes(self.network)
        if self.highlighter:
            (folder / _HIGHLIGHTER_FILE).write_bytes(self.highlighter)

    @classmethod
    def load(cls, folder: Path) -> Self:
        marking = folder / _HIGHLIGHTER_FILE
        return cls(
            ExportSettings(**read_json(folder / _SETTINGS_FILE)),
            Tokenizer.from_file(str(folder / _TOKENIZER_FILE)),
            GraphFile.open(folder / _NETWORK_FILE),
            marking.read_bytes() if marking.exists() else None,
        )

"""Scoring text with a transformer. With first-token pooling, its folder is a stock model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError
from transformers import AutoModelForSequenceClassification

from pcl_detect.devices import pick_device
from pcl_detect.errors import PclError
from pcl_detect.features.hub import load_model, load_tokenizer, quietly
from pcl_detect.features.pairs import tokenize_pairs
from pcl_detect.files import read_json, write_json
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.marks import Marks
from pcl_detect.models.network import Network
from pcl_detect.params import Encoder, Pooling
from pcl_detect.text import Span

_SETTINGS_FILE = "input.json"


class InputSettings(BaseModel, frozen=True):
    keyword: bool
    max_tokens: int
    # The states are rounded to float16 after these layers, as they were in training.
    frozen_layers: int
    pooling: Pooling = "first"


@dataclass(frozen=True)
class TransformerScorer:
    network: Network
    tokenizer: Any
    settings: InputSettings
    highlighter: Highlighter | None

    @classmethod
    def of(
        cls, network: Network, encoder: Encoder, keyword: bool, highlighter: Highlighter | None
    ) -> Self:
        settings = InputSettings(
            keyword=keyword,
            max_tokens=encoder.max_tokens,
            frozen_layers=encoder.frozen_layers,
            pooling=network.pooling,
        )
        return cls(network, load_tokenizer(encoder.name, encoder.revision), settings, highlighter)

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> NDArray[np.float64]:
        return self._inputs(texts, contexts).logits(self.network, range(len(texts)))

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        marks = self.marks(texts, contexts)
        return marks.spans(dict(enumerate(texts))) if marks else [[] for _ in texts]

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None:
        if not self.highlighter:
            return None
        inputs = self._inputs(texts, contexts)
        return self.highlighter.marks(self.network, inputs, list(range(len(texts))))

    def _inputs(self, texts: Sequence[str], contexts: Sequence[str]) -> Inputs:
        given = contexts if self.settings.keyword else None
        return Inputs(tokenize_pairs(self.tokenizer, texts, given, self.settings.max_tokens))

    def save(self, folder: Path) -> None:
        try:
            with quietly():
                self.network.model.save_pretrained(folder)
        except SafetensorError as error:
            raise PclError(f"Cannot write the model's weights: {error}") from error
        self.tokenizer.save_pretrained(folder)
        write_json(folder / _SETTINGS_FILE, self.settings.model_dump())
        if self.highlighter:
            self.highlighter.save(folder)

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        settings = InputSettings(**read_json(folder / _SETTINGS_FILE))
        model = load_model(AutoModelForSequenceClassification, str(folder), None)
        network = Network(model.to(pick_device(device)), settings.frozen_layers, settings.pooling)
        return cls(network, load_tokenizer(str(folder)), settings, Highlighter.load(folder))

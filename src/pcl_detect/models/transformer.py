"""Scoring text with a transformer, whose folder is also a stock Hugging Face model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from transformers import AutoModelForSequenceClassification

from pcl_detect.devices import pick_device, use_available_cores
from pcl_detect.errors import PclError
from pcl_detect.features.hub import load_model, load_tokenizer
from pcl_detect.features.pairs import tokenize_pairs
from pcl_detect.files import read_json, write_json
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.network import Network
from pcl_detect.text import Span

_SETTINGS_FILE = "input.json"
_HIGHLIGHTER_FILE = "highlighter.safetensors"


class InputSettings(BaseModel, frozen=True):
    keyword: bool
    max_tokens: int
    # The states are rounded to float16 after these layers, as they were in training.
    frozen_layers: int


@dataclass(frozen=True)
class TransformerScorer:
    network: Network
    tokenizer: Any
    settings: InputSettings
    highlighter: Highlighter | None

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> NDArray[np.float64]:
        return self._inputs(texts, contexts).logits(self.network, range(len(texts)))

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        if not self.highlighter:
            return [[] for _ in texts]
        inputs = self._inputs(texts, contexts)
        return self.highlighter.spans(self.network, inputs, dict(enumerate(texts)))

    def _inputs(self, texts: Sequence[str], contexts: Sequence[str]) -> Inputs:
        given = contexts if self.settings.keyword else None
        return Inputs(tokenize_pairs(self.tokenizer, texts, given, self.settings.max_tokens))

    def save(self, folder: Path) -> None:
        try:
            self.network.model.save_pretrained(folder)
        except SafetensorError as error:
            raise PclError(f"Cannot write the model's weights: {error}") from error
        self.tokenizer.save_pretrained(folder)
        write_json(folder / _SETTINGS_FILE, self.settings.model_dump())
        if self.highlighter:
            (folder / _HIGHLIGHTER_FILE).write_bytes(save(self.highlighter.state_dict()))

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        use_available_cores()
        settings = InputSettings(**read_json(folder / _SETTINGS_FILE))
        model = load_model(AutoModelForSequenceClassification, str(folder), None)
        highlighter = None
        if (folder / _HIGHLIGHTER_FILE).exists():
            highlighter = Highlighter(model.config.hidden_size)
            highlighter.load_state_dict(load_file(folder / _HIGHLIGHTER_FILE))
        network = Network(model.to(pick_device(device)), settings.frozen_layers)
        return cls(network, load_tokenizer(str(folder)), settings, highlighter)

"""Scoring text with a transformer. With first-token pooling, its folder is a stock model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import read_json, write_json
from pcl_detect.core.params import Encoder, Pooling
from pcl_detect.core.text import Span
from pcl_detect.features.devices import pick_device
from pcl_detect.features.hub import load_model, load_tokenizer, quietly
from pcl_detect.features.pairs import Pairs, tokenize_pairs
from pcl_detect.features.tokens import Tokens
from pcl_detect.models.frozen import batches_through
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.marks import Marks
from pcl_detect.models.network import Network
from pcl_detect.models.phrases.reading import Batch, Floats
from pcl_detect.models.plain.model import plain_classifier
from pcl_detect.models.plain.tokenizer import plain_tokenizer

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
        return Inputs(self.pairs(texts, contexts)).logits(self._running[0], range(len(texts)))

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]:
        marks = self.marks(texts, contexts)
        return marks.spans(dict(enumerate(texts))) if marks else [[] for _ in texts]

    def marks(self, texts: Sequence[str], contexts: Sequence[str]) -> Marks | None:
        if not self.highlighter:
            return None
        inputs = Inputs(self.pairs(texts, contexts))
        return self.highlighter.marks(self._running[0], inputs, list(range(len(texts))))

    def pairs(self, texts: Sequence[str], contexts: Sequence[str]) -> Pairs:
        given = contexts if self.settings.keyword else None
        return tokenize_pairs(self._running[1], texts, given, self.settings.max_tokens)

    def batches(self, tokens: Tokens) -> Iterator[Batch]:
        """The states that leave its frozen layers."""
        return batches_through(self._running[0].model, tokens, [self.settings.frozen_layers])

    @torch.no_grad()
    def logits_above(self, tokens: Tokens, states: Mapping[int, Floats]) -> NDArray[np.float64]:
        network = self._running[0]
        network.model.eval()
        logits = network.logits(tokens, torch.from_numpy(states[network.frozen_layers]))
        return logits.cpu().double().numpy()

    @property
    def _running(self) -> tuple[Network, Any]:
        """The network and the tokenizer that score."""
        return self.network, self.tokenizer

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
    def load(cls, folder: Path, device: str = "auto") -> "TransformerScorer":
        return _Stored(folder, device)


class _Stored(TransformerScorer):
    """Scores without transformers where it can. The stock model is loaded when it is asked for."""

    def __init__(self, folder: Path, device: str) -> None:
        settings = InputSettings(**read_json(folder / _SETTINGS_FILE))
        vars(self).update(settings=settings, highlighter=Highlighter.load(folder))
        self._folder, self._device = folder.absolute(), pick_device(device)
        model = plain_classifier(folder)
        self._network = self._network_of(model) if model else self.network
        self._tokenizer = plain_tokenizer(folder) or self.tokenizer

    @cached_property
    def network(self) -> Network:
        from transformers import AutoModelForSequenceClassification

        model = load_model(AutoModelForSequenceClassification, str(self._folder), None)
        # A program may change the weights that it was given, and expect other scores.
        self._network = self._network_of(model)
        return self._network

    @cached_property
    def tokenizer(self) -> Any:
        self._tokenizer = load_tokenizer(str(self._folder))
        return self._tokenizer

    @property
    def _running(self) -> tuple[Network, Any]:
        return self._network, self._tokenizer

    def _network_of(self, model: Any) -> Network:
        return Network(model.to(self._device), self.settings.frozen_layers, self.settings.pooling)

"""A phrase head's encoder, fetched by name or copied in, and run by torch.

Saving one needs only its name, so torch and the weights are loaded when they are first used.
"""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.files import write_json
from pcl_detect.detector.names import MANIFEST_FILE
from pcl_detect.features.hub import load_encoder, load_tokenizer
from pcl_detect.features.pairs import Pairs, tokenize_pairs
from pcl_detect.features.tokens import Tokens
from pcl_detect.models.frozen import batches_through
from pcl_detect.models.phrases.reading import Batch
from pcl_detect.models.plain.tokenizer import plain_tokenizer
from pcl_detect.models.trunks import ENCODER_FOLDER, TRUNK_FILE, TrunkSettings

# What transformers reads, from a folder that may also hold the weights in other formats.
_ENCODER_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")


@dataclass(frozen=True)
class TorchTrunk:
    settings: TrunkSettings
    device: str = "auto"

    def loaded(self) -> Self:
        try:
            _ = self._scoring_model, self._scoring_tokenizer
        except PclError as error:
            if Path(self.settings.name).is_dir() or not error.__cause__:
                raise
            raise PclError(
                f"This detector reads the encoder {self.settings.name}, which is not on this "
                f"machine and could not be downloaded ({first_line(error.__cause__)}). Run it once "
                "with a network. Or, on a machine that has one, make a copy that needs none with "
                "`pcl export DETECTOR -o FOLDER`."
            ) from error
        return self

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self._source, self.settings.revision)

    @cached_property
    def model(self) -> Any:
        from pcl_detect.features.devices import pick_device

        device = pick_device(self.device)
        model = load_encoder(self._source, self.settings.revision, max(self.settings.depths))
        return model.to(device)

    @cached_property
    def _scoring_tokenizer(self) -> Any:
        return plain_tokenizer(Path(self._source)) or self.tokenizer

    @cached_property
    def _scoring_model(self) -> Any:
        """`model` and `tokenizer` are transformers' own, which scoring seldom has to wait for."""
        from pcl_detect.features.devices import pick_device
        from pcl_detect.models.plain.model import plain_encoder

        device = pick_device(self.device)
        model = plain_encoder(Path(self._source), max(self.settings.depths))
        return model.to(device) if model else self.model

    @cached_property
    def _source(self) -> str:
        """Its folder in the Hub's cache once it is there, so that loading asks no server."""
        name, revision = self.settings.name, self.settings.revision
        if Path(name).is_dir():
            return name
        from huggingface_hub import try_to_load_from_cache

        needed = ("config.json", "tokenizer.json", "model.safetensors")
        found = [try_to_load_from_cache(name, file, revision=revision) for file in needed]
        return str(Path(str(found[0])).parent) if all(isinstance(f, str) for f in found) else name

    def pairs(self, texts: Sequence[str], contexts: Sequence[str]) -> Pairs:
        given = contexts if self.settings.keyword else None
        return tokenize_pairs(self._scoring_tokenizer, texts, given, self.settings.max_tokens)

    def batches(self, tokens: Tokens) -> Iterator[Batch]:
        return batches_through(self._scoring_model, tokens, self.settings.depths)

    def save(self, folder: Path) -> None:
        settings = self.settings
        if (source := Path(settings.name)).is_dir():
            (folder / ENCODER_FOLDER).mkdir()
            for file in _files_of(source):
                shutil.copyfile(file, folder / ENCODER_FOLDER / file.name)
            settings = settings.model_copy(update={"name": ENCODER_FOLDER, "revision": None})
        write_json(folder / TRUNK_FILE, settings.model_dump())


def _files_of(encoder: Path) -> list[Path]:
    files = [file for pattern in _ENCODER_FILES for file in encoder.glob(pattern)]
    if not any(file.suffix == ".safetensors" for file in files):
        raise PclError(
            f"The encoder in {encoder} has no safetensors file, and a detector holds no pickle. "
            "Load it with transformers and call save_pretrained."
        )
    return [file for file in files if file.name != MANIFEST_FILE and file.name[0] != "."]

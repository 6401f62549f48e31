"""As much of a transformers tokenizer as `tokenize_pairs` calls, without importing torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tokenizers import Encoding, Tokenizer

from pcl_detect.core.files import read_json

# transformers runs tokenizer.json as it is for these classes,
_AS_SAVED = ("TokenizersBackend", "PreTrainedTokenizer")
# and for each family's own class it builds one anew, from the vocabulary and the settings.
_OWN_CLASSES = {
    "bert": "BertTokenizer",
    "distilbert": "DistilBertTokenizer",
    "mpnet": "MPNetTokenizer",
    "roberta": "RobertaTokenizer",
}
_UNUSUAL_SETTINGS = ("add_bos_token", "add_eos_token", "add_prefix_space", "auto_map")


class Encoded(dict[str, Any]):
    encodings: list[Encoding]


@dataclass(frozen=True)
class PlainTokenizer:
    backend: Tokenizer
    gives_types: bool = True

    def __call__(
        self,
        *sides: list[str],
        add_special_tokens: bool = True,
        truncation: str | None = None,
        max_length: int = 0,
        stride: int = 0,
        return_overflowing_tokens: bool = True,
    ) -> Encoded:
        backend = self.backend
        # Otherwise "[SEP]" in a user's text becomes a control token.
        backend.encode_special_tokens = True
        backend.no_padding()
        backend.no_truncation()
        if truncation:
            backend.enable_truncation(max_length, stride=stride, strategy=truncation)
        rows = sides[0] if len(sides) == 1 else list(zip(*sides, strict=True))
        windows = [
            (row, window)
            for row, first in enumerate(backend.encode_batch(rows, False, add_special_tokens))
            for window in (first, *(first.overflowing if return_overflowing_tokens else ()))
        ]
        encoded = Encoded(overflow_to_sample_mapping=[row for row, _ in windows])
        encoded.encodings = [window for _, window in windows]
        if self.gives_types:
            encoded["token_type_ids"] = [window.type_ids for window in encoded.encodings]
        return encoded


def plain_tokenizer(folder: Path) -> PlainTokenizer | None:
    """None unless transformers would make the same tokenizer of the folder's files."""
    try:
        family = read_json(folder / "config.json")["model_type"]
        settings, own = read_json(folder / "tokenizer_config.json"), _OWN_CLASSES[family]
        backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # tokenizers raises a bare Exception for a file that is missing or damaged.
    except Exception:
        return None
    named = (settings.get("tokenizer_class") or own).removesuffix("Fast")
    rebuilt = named == own and _is_built_from(settings, family, backend)
    if not (rebuilt or named in _AS_SAVED) or _is_unusual(folder, settings, backend):
        return None
    inputs = settings.get("model_input_names")
    return PlainTokenizer(
        backend, "token_type_ids" in inputs if inputs else named == _OWN_CLASSES["bert"]
    )


def _is_unusual(folder: Path, settings: dict[str, Any], backend: Tokenizer) -> bool:
    added = backend.get_added_tokens_decoder()
    return (
        any(map(settings.get, _UNUSUAL_SETTINGS))
        or settings.get("truncation_side", "right") != "right"
        # Control tokens are never read from a text, but words that were added are.
        or not all(token.special for token in added.values())
        or not {int(number) for number in settings.get("added_tokens_decoder", ())} <= set(added)
        or (folder / "added_tokens.json").exists()
    )


def _is_built_from(settings: dict[str, Any], family: str, backend: Tokenizer) -> bool:
    """Whether each step of the file is what the family's class would put in its place."""
    ends = {"type": "RobertaProcessing", "trim_offsets": True, "add_prefix_space": False}
    if family == "roberta":
        words = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
        return (
            backend.normalizer is None
            and _has(backend.pre_tokenizer, words)
            and _has(backend.post_processor, ends)
            and settings.get("trim_offsets", True)
        )
    letters = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": settings.get("tokenize_chinese_chars", True),
        "strip_accents": settings.get("strip_accents"),
        "lowercase": settings.get("do_lower_case", True),
    }
    return (
        _has(backend.normalizer, letters)
        and _has(backend.pre_tokenizer, {"type": "BertPreTokenizer"})
        and _has(
            backend.post_processor, ends if family == "mpnet" else {"type": "TemplateProcessing"}
        )
    )


def _has(step: Any, values: dict[str, Any]) -> bool:
    return step is not None and values.items() <= json.loads(step.__getstate__()).items()

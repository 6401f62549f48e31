"""The token ids and trunk states of the views from outside the news."""

from pathlib import Path

import pandas as pd
import torch

from pcl_detect.corpora.split import Parts
from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.pairs import Pairs, contexts_of, tokenize_pairs
from pcl_detect.features.truncation import truncated, truncated_pairs
from pcl_detect.features.trunk import build_trunk
from pcl_detect.params import Encoder


def cut_pairs(encoder: Encoder, view: pd.DataFrame, max_tokens: int) -> Pairs:
    """One window per row, for the thesis's grid."""
    posts = contexts_of(view, True)
    sides = [view["text"].tolist()] if posts is None else [posts, view["text"].tolist()]
    return truncated_pairs(load_tokenizer(encoder.name, encoder.revision), sides, max_tokens)


def whole_pairs(encoder: Encoder, texts: list[str]) -> Pairs:
    """In windows, as a detector reads them."""
    tokenizer = load_tokenizer(encoder.name, encoder.revision)
    return tokenize_pairs(tokenizer, texts, None, encoder.max_tokens)


def post_pairs(encoder: Encoder, posts: Parts, max_tokens: int) -> Pairs:
    """The general detector's posts, part after part. Only those that it trains on are cut."""
    tokenizer = load_tokenizer(encoder.name, encoder.revision)
    (cut,) = truncated(tokenizer, [posts.train["text"].tolist()], max_tokens)
    return whole_pairs(encoder, [*cut, *posts.validation["text"], *posts.dev["text"]])


def save_features(
    encoder: Encoder, pairs: Pairs, folder: Path, checkpoints: Path, device: torch.device
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pairs.save(folder)
    if encoder.frozen_layers:
        build_trunk(encoder, folder, folder / "trunk", checkpoints, device)

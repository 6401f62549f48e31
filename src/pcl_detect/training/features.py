"""Features on demand. Equal settings and text give one stored copy, whoever asks for it."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.core.checkpoints import fingerprint, resumable
from pcl_detect.core.code import code_digest, confirm_loaded, library_versions
from pcl_detect.core.params import Encoder, Tfidf
from pcl_detect.features.pinning import pinned
from pcl_detect.training.experiment import digest_of
from pcl_detect.training.store import Store

_TEXT = ["text", "context"]
_TFIDF_CODE = ["features.tfidf"]
_PAIRS_CODE = ["features.hub", "features.pairs", "features.tokens"]


def tfidf_facts(settings: Tfidf, parts: dict[str, pd.DataFrame]) -> dict[str, Any]:
    return {
        "tfidf": settings.model_dump(),
        "rows": {
            name: digest_of(rows[_TEXT].reset_index(drop=True)) for name, rows in parts.items()
        },
        "code": code_digest(_TFIDF_CODE),
        "libraries": library_versions(["scikit-learn", "simplemma"]),
    }


def matrices_of(store: Store, settings: Tfidf, parts: dict[str, pd.DataFrame]) -> Path:
    """A vocabulary learnt from `parts["train"]`, and each part's matrix."""

    def fill(folder: Path) -> None:
        from pcl_detect.features.tfidf import Vocabulary, save_matrix

        confirm_loaded(_TFIDF_CODE)
        vocabulary = Vocabulary.fit(parts["train"], settings)
        vocabulary.save(folder)
        for part, rows in parts.items():
            matrix = vocabulary.matrix(rows["text"].tolist(), rows["context"].tolist())
            save_matrix(matrix, folder, part)

    facts = tfidf_facts(settings, parts)
    return store.filled("tfidf", fingerprint(facts, []), fill, facts)


def pairs_facts(encoder: Encoder, corpus: pd.DataFrame, keyword: bool) -> dict[str, Any]:
    settings = pinned(encoder).model_dump(include={"name", "revision", "max_tokens"})
    return {
        "encoder": settings | {"keyword": keyword},
        "files": fingerprint(None, [Path(encoder.name)]),
        "rows": digest_of(corpus[_TEXT]),
        "code": code_digest(_PAIRS_CODE),
        "libraries": library_versions(["tokenizers", "transformers"]),
    }


def pairs_of(store: Store, encoder: Encoder, corpus: pd.DataFrame, keyword: bool) -> Path:
    def fill(folder: Path) -> None:
        from pcl_detect.features.hub import load_tokenizer
        from pcl_detect.features.pairs import tokenize_pairs

        confirm_loaded(_PAIRS_CODE)
        tokenizer = load_tokenizer(encoder.name, pinned(encoder).revision)
        contexts = corpus["context"].tolist() if keyword else None
        tokenize_pairs(tokenizer, corpus["text"].tolist(), contexts, encoder.max_tokens).save(
            folder
        )

    facts = pairs_facts(encoder, corpus, keyword)
    return store.filled("pairs", fingerprint(facts, []), fill, facts)


def facts_by_depth(
    store: Store, encoder: Encoder, pairs: Path, depths: Iterable[int]
) -> dict[int, dict[str, Any]]:
    from pcl_detect.features.trunk import trunk_facts

    cut = {depth: pinned(encoder).model_copy(update={"frozen_layers": depth}) for depth in depths}
    return {depth: trunk_facts(cut[depth], pairs, store.device) for depth in sorted(cut)}


def trunks_of(
    store: Store, encoder: Encoder, pairs: Path, depths: Iterable[int]
) -> dict[int, Path]:
    """The states after each of these numbers of layers. The missing ones come from one pass."""
    from pcl_detect.features.trunk import CODE, encode_pairs

    wanted = sorted(depths)
    facts = facts_by_depth(store, encoder, pairs, {*wanted, *_also_read(store, encoder)})
    keys = {depth: fingerprint(each, []) for depth, each in facts.items()}
    with ExitStack() as held:
        # Always from the lowest up, so that two experiments cannot wait for each other.
        for key in keys.values():
            held.enter_context(store.locked("trunks", key))
        missing = [depth for depth in wanted if not store.holds("trunks", keys[depth])]
        on_the_way = [d for d in keys if d not in wanted and d < max(missing, default=0)]
        missing += [depth for depth in on_the_way if not store.holds("trunks", keys[depth])]
        shards = {
            depth: held.enter_context(resumable(store.checkpoints, "encode", keys[depth]))
            for depth in missing
        }
        if shards:
            confirm_loaded(CODE)
            encode_pairs(pinned(encoder), pairs, shards, store.device)
        for depth, folder in shards.items():
            store.put("trunks", keys[depth], partial(_move, folder), facts[depth])
    return {depth: store.root / "trunks" / keys[depth] for depth in wanted}


def _also_read(store: Store, encoder: Encoder) -> set[int]:
    uncut = encoder.model_dump(exclude={"frozen_layers"})
    return {
        depth
        for other, depths in store.depths_in_use.items()
        if other.model_dump(exclude={"frozen_layers"}) == uncut
        for depth in depths
    }


def trunk_of(store: Store, encoder: Encoder, pairs: Path) -> Path:
    return trunks_of(store, encoder, pairs, [encoder.frozen_layers])[encoder.frozen_layers]


def _move(folder: Path, target: Path) -> None:
    shutil.move(folder, target)

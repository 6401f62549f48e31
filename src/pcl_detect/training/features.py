"""Features on demand. Equal settings and text give one stored copy, whoever asks for it."""

from pathlib import Path

import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.params import Encoder, Tfidf
from pcl_detect.training.experiment import digest_of
from pcl_detect.training.store import Store

_FEATURES = Path(__file__).parents[1] / "features"
_TEXT = ["text", "context"]


def matrices_of(store: Store, settings: Tfidf, parts: dict[str, pd.DataFrame]) -> Path:
    """A vocabulary learnt from `parts["train"]`, and each part's matrix."""
    from pcl_detect.features.tfidf import Vocabulary, save_matrix

    def fill(folder: Path) -> None:
        vocabulary = Vocabulary.fit(parts["train"], settings)
        vocabulary.save(folder)
        for part, rows in parts.items():
            matrix = vocabulary.matrix(rows["text"].tolist(), rows["context"].tolist())
            save_matrix(matrix, folder, part)

    texts = {part: digest_of(rows[_TEXT].reset_index(drop=True)) for part, rows in parts.items()}
    key = fingerprint([settings.model_dump(), texts], [_FEATURES / "tfidf.py"])
    return store.filled("tfidf", key, fill)


def pairs_of(store: Store, encoder: Encoder, corpus: pd.DataFrame, keyword: bool) -> Path:
    def fill(folder: Path) -> None:
        from pcl_detect.features.hub import load_tokenizer
        from pcl_detect.features.pairs import tokenize_pairs

        tokenizer = load_tokenizer(encoder.name, encoder.revision)
        contexts = corpus["context"].tolist() if keyword else None
        tokenize_pairs(tokenizer, corpus["text"].tolist(), contexts, encoder.max_tokens).save(
            folder
        )

    settings = [encoder.name, encoder.revision, encoder.max_tokens, keyword]
    code = [_FEATURES / f"{module}.py" for module in ("hub", "pairs", "tokens")]
    key = fingerprint([settings, digest_of(corpus[_TEXT])], [Path(encoder.name), *code])
    return store.filled("pairs", key, fill)


def trunk_of(store: Store, encoder: Encoder, pairs: Path) -> Path:
    from pcl_detect.features.trunk import build_trunk, trunk_key

    return store.once(
        "trunks",
        trunk_key(encoder, pairs, store.device),
        lambda target: build_trunk(encoder, pairs, target, store.checkpoints, store.device),
    )

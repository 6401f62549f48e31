"""A run's features: for each of its corpora, a TF-IDF matrix or tokenized pairs.

They cover whole corpora, so that runs on other rows of a corpus share its tokens and their states.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.pairs import tokenize_pairs
from pcl_detect.training.data import RunData
from pcl_detect.training.spec import FeatureSpec

if TYPE_CHECKING:
    from pcl_detect.features.tfidf import Vocabulary


@dataclass(frozen=True)
class Featurizer:
    """Fitted on a run's training rows, it transforms any corpus."""

    spec: FeatureSpec
    data: RunData

    def write(self, corpora: Mapping[str, pd.DataFrame], folder: Path) -> None:
        """Write each corpus's features into a folder of its name."""
        for name, corpus in corpora.items():
            (own := folder / name).mkdir(parents=True)
            texts, contexts = corpus["text"].tolist(), corpus["context"].tolist()
            if encoder := self.spec.encoder:
                keywords = contexts if self.data.gives_keyword(encoder) else None
                tokenize_pairs(
                    self._tokenizer, texts, keywords, encoder.max_tokens, encoder.sentences
                ).save(own)
            else:
                from pcl_detect.features.tfidf import save_matrix

                save_matrix(self._vocabulary.matrix(texts, contexts), own)
        if not self.spec.encoder:
            self._vocabulary.save(folder)

    @cached_property
    def _tokenizer(self) -> Any:
        assert self.spec.encoder
        return load_tokenizer(self.spec.encoder.name, self.spec.encoder.revision)

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        # It is imported here, so that each kind waits only for its own libraries.
        from pcl_detect.features.tfidf import Vocabulary

        assert self.spec.tfidf
        return Vocabulary.fit(self.data.train, self.spec.tfidf)

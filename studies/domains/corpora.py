"""The three corpora as views with the same columns, and the rows that a setup takes from them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from pcl_detect.corpora.split import Parts, drop_negatives, split_corpus
from pcl_detect.corpora.talkdown import is_partial, read_talkdown, split_of
from pcl_detect.corpora.ucc import read_ucc
from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.truncation import truncated
from pcl_detect.labels import PCL
from pcl_detect.params import Beta, Classical, Params, Transformer
from pcl_detect.training.experiment import Experiment, Rows
from stages.common import CORPUS
from stages.download import gather_all
from studies.common import encoder_of
from studies.domains.plan import Setup, Study

# `context` is the post where `text` is its reply. `balanced` tells TalkDown's two releases apart.
COLUMNS = ["id", "text", "context", "group", "split", "balanced", PCL]


class UnavailableError(Exception):
    """The copies at hand cannot give a setup its rows."""


def ratio_of(rows: pd.DataFrame) -> float:
    return round(float((rows[PCL] == 0).sum() / rows[PCL].sum()), 2)


def masked(texts: "pd.Series[str]", stems: list[str]) -> "pd.Series[str]":
    """The words are removed, as a placeholder would give the label away just as well."""
    return texts.str.replace(re.compile(rf"(?i) ?\b\w*(?:{'|'.join(stems)})\w*"), "", regex=True)


@dataclass
class Corpora:
    params: Params
    study: Study
    # A transformer reads all but the news as one text, cut by its own tokenizer.
    transformer: str | None = None
    views: dict[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def others(self) -> dict[str, pd.DataFrame]:
        with TemporaryDirectory() as scratch:
            gather_all(self.params, ["talkdown", "ucc"], raw := Path(scratch, "raw"))
            return {"talkdown": read_talkdown(raw), "ucc": read_ucc(raw)}

    @cached_property
    def copy(self) -> dict[str, str | bool]:
        """Which TalkDown this is, and whether it has the spans that its labels describe."""
        posts = self.others["talkdown"]
        extent = "partial" if is_partial(posts) else "whole"
        return {"talkdown": extent, "quoted": bool(posts["quoted"].any())}

    def view(self, name: str) -> pd.DataFrame:
        """The same object each time, as experiments tell corpora apart by that."""
        if name not in self.views:
            self.views[name] = self._built(name)[COLUMNS].reset_index(drop=True)
        return self.views[name]

    def _built(self, name: str) -> pd.DataFrame:
        if name == "news":
            # The thesis does not give its models the keyword.
            return pd.read_parquet(CORPUS).assign(context="", balanced=False)
        settings, posts = self.study.views, self.others["talkdown"]
        posts = posts.assign(split=split_of(posts), balanced=posts["file"].str.match("balanced"))
        rows = self.others["ucc"].assign(balanced=False) if name == "ucc" else posts
        rows = rows[rows["balanced"]] if name.endswith(("masked", "truncated")) else rows
        columns = ["text"] if name == "ucc" else ["post", "reply"] if "reply" in name else ["post"]
        sides = [rows[column].tolist() for column in columns]
        if name.endswith("masked"):
            sides = [masked(rows[column], settings.accusing_words).tolist() for column in columns]
        if self.transformer or name.endswith("truncated"):
            encoder = encoder_of(self.params, self.transformer or settings.tokenizer)
            tokenizer = load_tokenizer(encoder.name, encoder.revision)
            sides = truncated(tokenizer, sides, settings.max_tokens)
        if self.transformer:
            sides = [list(map(" ".join, zip(*sides, strict=True)))]
        return rows.assign(text=sides[-1], context=sides[0] if len(sides) > 1 else "")

    def parts(self, view: str, ratio: float) -> Parts:
        """Only negatives are dropped, and every part must come near the ratio."""
        rows, split, seed = self.view(view), self.params.validation, self.study.seed
        if (of_release := rows["balanced"] == (ratio == 1)).any():
            rows = rows[of_release]
        # Without its test file, the split would quietly carve another test set from train.
        if "post" in view and (lacking := {"train", "dev"} - set(rows["split"])):
            name = "train" if "train" in lacking else "test"
            raise UnavailableError(f"this copy of {view} lacks the imbalanced {name} file")
        whole = split_corpus(rows, share=split.share, split_seed=split.seed, ratio=None, seed=seed)
        thinned = [drop_negatives(part, ratio, seed) for part in vars(whole).values()]
        if (reached := min(map(ratio_of, thinned))) < (1 - self.study.ratio_tolerance) * ratio:
            lack = f"has too few negatives: it reaches 1:{reached:.2f}"
            raise UnavailableError(f"this copy of {view} {lack}")
        return Parts(*thinned)

    def experiment(self, setup: Setup, recipe: Classical | Transformer) -> Experiment:
        """With no class weights, as in the thesis. Across domains, the test rows are balanced."""

        def rows(view: str, part: str, ratio: float) -> Rows:
            corpus = self.view(view := view + "_truncated" * setup.truncated)
            return Rows(corpus, corpus if view == "ucc" else vars(self.parts(view, ratio))[part])

        train, validation = (
            [rows(view, part, setup.ratio) for view in setup.train.split("+")]
            for part in ("train", "validation")
        )
        train += [self._shots(setup.tests[0], setup.shots)] if setup.shots else []
        tests = {v: rows(v, "dev", setup.ratio if v == setup.train else 1) for v in setup.tests}
        unused, seed, tfidf = Beta(pcl=0, categories=0), self.study.seed, self.study.tfidf
        return Experiment(train, validation, tests, recipe, "pcl", "none", unused, seed, tfidf)

    def _shots(self, view: str, shots: int) -> Rows:
        """Half of them PCL. More shots add to the same rows."""
        pool = self.parts(view, 1).train
        shuffled = pool.iloc[np.random.default_rng(self.study.seed).permutation(len(pool))]
        if len(chosen := shuffled.groupby(PCL).head(shots // 2)) < shots:
            raise UnavailableError(f"{view} has too few training rows to give {shots}")
        return Rows(self.view(view), chosen)

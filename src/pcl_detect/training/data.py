"""The rows of a run: which of them train, validate and test, and what each weighs in the loss."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS, target_column
from pcl_detect.core.params import Encoder
from pcl_detect.corpora.split import Parts, drop_negatives, folds_of, split_corpus
from pcl_detect.corpora.weighting import row_weights
from pcl_detect.training.spec import NegativeSampling, RowSpec, RunSpec, out_of_fold_file

VALIDATION = "validation"
DEV = "dev"
TEXT_DIGEST = "text_digest"

# Some rows of each corpus, by its name. They keep their index, which is their place in it.
Selection = Mapping[str, pd.DataFrame]
# From a corpus's name to all its rows and its parts.
CorpusLoader = Callable[[str], tuple[pd.DataFrame, Parts]]
# Folds take a second to make, so an entry's runs share them.
_Folds = dict[tuple[str, int, bool], list[tuple[pd.DataFrame, pd.DataFrame]]]


@dataclass(frozen=True, eq=False)
class RunData:
    """A run's corpora lie end to end, and each table's index is its rows' places among them all.

    The columns `corpus` and `row` say where a row is from. Only `train` and `validation` are ever
    given to an estimator to fit.
    """

    # Whole corpora, by name. The first gives the labels.
    corpora: dict[str, pd.DataFrame]
    train: pd.DataFrame
    validation: pd.DataFrame
    tests: dict[str, pd.DataFrame]

    @classmethod
    def of(
        cls,
        corpus_named: Callable[[str], pd.DataFrame],
        train: Selection,
        validation: Selection,
        tests: Mapping[str, Selection],
    ) -> Self:
        names = (name for part in (train, validation, *tests.values()) for name in part)
        corpora = {name: corpus_named(name) for name in dict.fromkeys(names)}
        firsts = dict(zip(corpora, np.cumsum([0, *map(len, corpora.values())]), strict=False))

        def table(part: Selection) -> pd.DataFrame:
            return pd.concat(
                rows.assign(corpus=name, row=rows.index).set_axis(rows.index + firsts[name])
                for name, rows in part.items()
            )

        return cls(
            corpora, table(train), table(validation), {n: table(p) for n, p in tests.items()}
        )

    @property
    def main_corpus(self) -> str:
        return next(iter(self.corpora))

    @cached_property
    def main_train(self) -> pd.DataFrame:
        """The training rows of the corpus that gives the labels."""
        return self.train[self.train["corpus"] == self.main_corpus]

    def gives_keyword(self, encoder: Encoder | None) -> bool:
        """Whether the encoder asks for a keyword or context, and a training corpus has any."""
        contexts = (self.corpora[name]["context"] for name in self.train["corpus"].unique())
        return bool(encoder and encoder.keyword and any(each.ne("").any() for each in contexts))

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, table in {"train": self.train, VALIDATION: self.validation, **self.tests}.items():
            digest.update((name + table.to_json(orient="split")).encode())
        return digest.hexdigest()


def loss_weights(spec: RunSpec, rows: pd.DataFrame, labels: list[str]) -> NDArray[np.float64]:
    """Return [rows, labels]. Classes are weighted within each corpus, as their shares differ."""
    weights = np.zeros((len(rows), len(labels)))
    for own in rows.groupby("corpus").indices.values():
        weights[own] = row_weights(rows.iloc[own], labels, spec.weighting, spec.beta)
    return weights


def prepared_corpora(
    spec: RowSpec, corpus_file: Path, split_file: Path, others: Path
) -> CorpusLoader:
    """Return a loader of what `prepare` and `split` wrote. `others` has all but the source."""

    @cache
    def load(name: str) -> tuple[pd.DataFrame, Parts]:
        if name == spec.source:
            corpus = pd.read_parquet(corpus_file)
            return corpus, Parts.load(corpus, split_file)
        corpus = pd.read_parquet(others / f"{name}.parquet")
        if corpus["split"].eq(DEV).all():
            return corpus, Parts(corpus.iloc[:0], corpus.iloc[:0], corpus)
        return corpus, split_corpus(corpus, share=spec.share, split_seed=spec.split_seed, name=name)

    return load


def select_rows(specs: Iterable[RowSpec | None], load: CorpusLoader) -> list[RunData]:
    """Return the rows that each spec asks for."""
    folds: _Folds = {}
    return [_select_rows(spec, load, folds) for spec in specs if spec]


def _select_rows(spec: RowSpec, load: CorpusLoader, folds: _Folds) -> RunData:
    def parts_of(name: str) -> Parts:
        corpus, parts = load(name)
        is_tested = name == spec.source or name in spec.also_test
        if name == spec.corpus and not is_tested and not parts.train.empty:
            # Dev comes from the source, so this corpus need keep none of its own.
            parts = replace(parts, dev=corpus.iloc[:0])
        if name in (spec.corpus, spec.source):
            # The split holds only the first seed's negatives, so they are drawn afresh here.
            train = corpus.drop(parts.validation.index).drop(parts.dev.index)
            if name == spec.corpus and spec.fold and spec.fold_count and not train.empty:
                if (key := (name, spec.fold_count, is_tested)) not in folds:
                    folds[key] = folds_of(corpus, parts, spec.fold_count, spec.split_seed, name)
                train, held_out = folds[key][spec.fold - 1]
                parts = replace(parts, validation=held_out)
            parts = replace(parts, train=_sample(train, spec.sampling))
        return parts

    used = [spec.corpus, spec.source, *spec.also_train, *spec.also_validate, *spec.also_test]
    parts = {name: parts_of(name) for name in dict.fromkeys(used)}

    def select(part: str, *names: str) -> dict[str, pd.DataFrame]:
        selection = {name: getattr(parts[name], part) for name in names}
        for name, rows in selection.items():
            if rows.empty:
                raise PclError(f"{name} has no {part} rows. Name it only under also_test.")
        return selection

    train = select("train", spec.corpus, *spec.also_train)
    if spec.teacher:
        train[spec.corpus] = add_teacher_targets(train[spec.corpus], spec.teacher, spec.corpus)
    train[spec.corpus] = _sample(train[spec.corpus], spec.entry_sampling)
    tests = {DEV: select(DEV, spec.source)} | {name: select(DEV, name) for name in spec.also_test}
    validation = select(VALIDATION, spec.corpus, *spec.also_validate)
    return RunData.of(lambda name: load(name)[0], train, validation, tests)


def _sample(rows: pd.DataFrame, sampling: NegativeSampling | None) -> pd.DataFrame:
    return drop_negatives(rows, sampling.ratio, sampling.seed) if sampling else rows


def text_digests(rows: pd.DataFrame) -> list[str]:
    return [hashlib.sha256(text.encode()).hexdigest()[:10] for text in rows["text"]]


def add_teacher_targets(train: pd.DataFrame, teacher: str, corpus: str) -> pd.DataFrame:
    """Return the rows with the teacher's probabilities, where it has any for these very texts."""
    path = out_of_fold_file(teacher)
    advice = (
        f"Run `dvc exp run -S 'models=[{teacher}]' -S ++validation.folds=3`, and copy "
        f"data/out_of_fold/{teacher}.csv there. Or set teacher to null."
    )
    if not path.is_file():
        raise PclError(f"teacher: there are no logits of {teacher} in {path}. {advice}")
    logits = pd.read_csv(path, dtype={"id": str, TEXT_DIGEST: str}).set_index("id")
    if logits["corpus"].ne(corpus).any():
        raise PclError(f"teacher: the logits in {path} are not of the corpus {corpus}. {advice}")
    logits = logits.reindex(train["id"])
    if logits["corpus"].isna().all():
        raise PclError(f"teacher: {path} has none of the training rows. {advice}")
    if TEXT_DIGEST in logits:
        theirs = logits[TEXT_DIGEST]
        if moved := int((theirs.notna() & (theirs.to_numpy() != text_digests(train))).sum()):
            raise PclError(
                f"teacher: the logits in {path} are of other texts than {moved:,} of the rows "
                f"that now have their ids. {advice}"
            )
    elif corpus == "table":
        # A table's ids are row numbers, which any edit can move.
        raise PclError(f"teacher: {path} does not say which texts its logits are of. {advice}")
    given = (label for label in LABELS if label in logits)
    return train.assign(**{target_column(each): expit(logits[each].to_numpy()) for each in given})

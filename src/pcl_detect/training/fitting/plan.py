"""From an entry under `model` in params.yaml to its experiments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import pandas as pd

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import FOLD_COUNT, Committee, CorpusName, Params, Trainable, Transformer
from pcl_detect.corpora.joined import JOINED, joined_corpus
from pcl_detect.corpora.split import Parts, drop_negatives, folds_of, split_corpus
from pcl_detect.evaluation.probes import PROBES, probe_corpus
from pcl_detect.features.keywords import keywords_of
from pcl_detect.training.fitting.distillation import taught
from pcl_detect.training.fitting.experiment import DEV, Experiment, Rows


@dataclass(frozen=True)
class Planner:
    params: Params
    # A corpus and its parts, by name.
    load: Callable[[str], tuple[pd.DataFrame, Parts]]
    # It plans for this one of `params.seeds`.
    seed_index: int = 0
    _checks: dict[str, dict[str, Rows]] = field(default_factory=dict, compare=False)

    @classmethod
    def of_files(cls, params: Params, corpus_file: Path, split_file: Path, others: Path) -> Self:
        """`others` holds a Parquet file for each corpus but `corpus.source`."""

        @cache
        def load(name: str) -> tuple[pd.DataFrame, Parts]:
            if name == params.corpus.source:
                corpus = pd.read_parquet(corpus_file)
                return corpus, Parts.load(corpus, split_file)
            corpus = pd.read_parquet(others / f"{name}.parquet")
            if corpus["split"].eq(DEV).all():
                return corpus, Parts(corpus.iloc[:0], corpus.iloc[:0], corpus)
            share, seed = params.validation.share, params.validation.seed
            return corpus, split_corpus(corpus, share=share, split_seed=seed, ratio=None, seed=0)

        return cls(params, load)

    def main_corpus(self, name: str) -> str:
        """The corpus that gives this entry its labels, validation and thresholds."""
        return self._recipe(self.params.members_of(name)[0]).train_on or self.params.corpus.source

    @property
    def seed(self) -> int:
        return self.params.seeds[self.seed_index]

    def for_each_seed(self, name: str) -> list[Self]:
        count = len(self.params.seeds_of(name))
        return [replace(self, seed_index=index) for index in range(count)]

    def members(self, name: str) -> dict[str, Experiment]:
        """Every experiment whose logits make up this entry, by a name for its run."""
        self.params.check_committee(name)
        ending = f".seed-{self.seed}" if self.seed_index else ""
        return {
            run + ending: experiment
            for entry in self.params.members_of(name)
            for run, experiment in self._experiments(entry)
        }

    def _experiments(self, entry: str) -> Iterator[tuple[str, Experiment]]:
        """One for each fold that the entry names, or else each of `validation.folds`, or one."""
        corpus, parts = self.parts_of(entry)
        numbers = self._recipe(entry).folds
        if not (count := FOLD_COUNT if numbers else self.params.validation.folds):
            yield entry, self._experiment(entry, parts.train, parts.validation)
            return
        for number, (train, held_out) in enumerate(folds_of(corpus, parts, count), start=1):
            if number in numbers or not numbers:
                yield f"{entry}.{number}", self._experiment(entry, self._thinned(train), held_out)

    def parts_of(self, name: str) -> tuple[pd.DataFrame, Parts]:
        corpus, parts = self._loaded(main := self.main_corpus(name))
        if main == self.params.corpus.source:
            return corpus, parts
        if parts.train.empty:
            raise PclError(f"{main} has no train rows. Name it only under also_test.")
        # Dev comes from `corpus.source`, so this corpus need keep none of its own.
        train = self._thinned(corpus.drop(parts.validation.index))
        return corpus, Parts(train, parts.validation, parts.dev.iloc[:0])

    def _loaded(self, name: str) -> tuple[pd.DataFrame, Parts]:
        """`split` keeps the first seed's negatives. Each later seed draws its own."""
        corpus, parts = self.load(name)
        if not self.seed_index or name != self.params.corpus.source:
            return corpus, parts
        train = corpus.drop(parts.validation.index).drop(parts.dev.index)
        return corpus, replace(parts, train=self._thinned(train))

    def _thinned(self, train: pd.DataFrame) -> pd.DataFrame:
        return drop_negatives(train, self.params.ratio, self.seed)

    def _experiment(self, entry: str, train: pd.DataFrame, validation: pd.DataFrame) -> Experiment:
        params, recipe = self.params, self.params.model[entry]
        assert not isinstance(recipe, Committee)
        seed = self.seed if recipe.seed is None else recipe.seed
        main, source = self.main_corpus(entry), params.corpus.source
        corpus = self.load(main)[0]
        if isinstance(recipe, Transformer) and recipe.teacher:
            train = taught(train, recipe.teacher, main)
        return Experiment(
            train=[
                Rows(corpus, drop_negatives(train, recipe.ratio, seed), main),
                *self._extra(recipe.also_train, "train", main).values(),
            ],
            validation=[
                Rows(corpus, validation, main),
                *self._extra(recipe.also_validate, "validation", main).values(),
            ],
            tests={DEV: self._part(source, DEV), **self._extra(recipe.also_test, DEV, source)},
            recipe=recipe,
            task=recipe.task or params.task,
            weighting=recipe.weighting or params.weighting,
            beta=params.beta,
            seed=seed,
            tfidf=params.tfidf,
            detector=True,
            checks=self._checks_for(main),
        )

    def _checks_for(self, main: str) -> dict[str, Rows]:
        if main not in self._checks:
            made = {
                JOINED: joined_corpus(self.load(self.params.corpus.source)[1].dev),
                PROBES: probe_corpus(keywords_of(self.load(main)[0])),
            }
            self._checks[main] = {
                name: Rows.all_of(table, name) for name, table in made.items() if not table.empty
            }
        return self._checks[main]

    def _recipe(self, entry: str) -> Trainable:
        recipe = self.params.model[entry]
        assert isinstance(recipe, Trainable)
        return recipe

    def _extra(self, names: list[CorpusName], part: str, besides: str) -> dict[str, Rows]:
        return {name: self._part(name, part) for name in names if name != besides}

    def _part(self, name: str, part: str) -> Rows:
        corpus, parts = self._loaded(name)
        if (table := getattr(parts, part)).empty:
            raise PclError(f"{name} has no {part} rows. Name it only under also_test.")
        return Rows(corpus, table, name)

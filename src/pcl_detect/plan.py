"""From an entry under `model` in params.yaml to its experiments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Self

import pandas as pd
from scipy.special import expit

from pcl_detect.corpora.split import Parts, drop_negatives, folds_of, split_corpus
from pcl_detect.entry_settings import out_of_fold_file
from pcl_detect.errors import PclError
from pcl_detect.labels import LABELS, target_column
from pcl_detect.params import FOLD_COUNT, Committee, CorpusName, Params, Trainable, Transformer
from pcl_detect.training.experiment import DEV, Experiment, Rows


@dataclass(frozen=True)
class Planner:
    params: Params
    # A corpus and its parts, by name. It must give the same objects each time.
    load: Callable[[str], tuple[pd.DataFrame, Parts]]

    @classmethod
    def of_files(cls, params: Params, corpus_file: Path, split_file: Path, others: Path) -> Self:
        """`others` holds a Parquet file for each corpus but `corpus.source`."""

        @cache
        def load(name: str) -> tuple[pd.DataFrame, Parts]:
            if name == params.corpus.source:
                return pd.read_parquet(corpus_file), Parts.load(corpus_file, split_file)
            corpus = pd.read_parquet(others / f"{name}.parquet")
            if corpus["split"].eq(DEV).all():
                return corpus, Parts(corpus.iloc[:0], corpus.iloc[:0], corpus)
            share, seed = params.validation.share, params.validation.seed
            return corpus, split_corpus(corpus, share=share, split_seed=seed, ratio=None, seed=0)

        return cls(params, load)

    def trained_on(self, name: str) -> list[str]:
        """The corpora that this entry learns from."""
        extra = (self._recipe(entry).also_train for entry in self.params.members_of(name))
        return list(dict.fromkeys([self.params.corpus.source, *chain.from_iterable(extra)]))

    def members(self, name: str, folds: int | None = None) -> dict[str, Experiment]:
        """Every experiment whose logits make up this entry, by a name for its run."""
        return {
            run: experiment
            for entry in self.params.members_of(name)
            for run, experiment in self.experiments(entry, folds).items()
        }

    def experiments(self, entry: str, folds: int | None = None) -> dict[str, Experiment]:
        """One for each fold that the entry names, or else each of `folds`, or else just one."""
        if numbers := sorted(set(self._recipe(entry).folds)):
            folds = FOLD_COUNT
        if not folds:
            parts = self.load(self.params.corpus.source)[1]
            return {entry: self._experiment(entry, parts.train, parts.validation)}
        return {
            f"{entry}.{number}": experiment
            for number, experiment in enumerate(self.on_folds(entry, folds), start=1)
            if number in numbers or not numbers
        }

    def on_folds(self, entry: str, count: int) -> Iterator[Experiment]:
        params = self.params
        for train, held_out in folds_of(*self.load(params.corpus.source), count):
            yield self._experiment(
                entry, drop_negatives(train, params.ratio, params.seed), held_out
            )

    def _experiment(self, entry: str, train: pd.DataFrame, validation: pd.DataFrame) -> Experiment:
        params, recipe = self.params, self.params.model[entry]
        assert not isinstance(recipe, Committee)
        seed = params.seed if recipe.seed is None else recipe.seed
        corpus, parts = self.load(params.corpus.source)
        if isinstance(recipe, Transformer) and recipe.teacher:
            train = _taught(train, recipe.teacher, params.corpus.source)
        rows = Rows(corpus, drop_negatives(train, recipe.ratio, seed))
        return Experiment(
            train=[rows, *self._extra(recipe.also_train, "train").values()],
            validation=[
                Rows(corpus, validation),
                *self._extra(recipe.also_validate, "validation").values(),
            ],
            tests={DEV: Rows(corpus, parts.dev), **self._extra(recipe.also_test, DEV)},
            recipe=recipe,
            task=recipe.task or params.task,
            weighting=recipe.weighting or params.weighting,
            beta=params.beta,
            seed=seed,
            tfidf=params.tfidf,
            detector=True,
        )

    def _recipe(self, entry: str) -> Trainable:
        recipe = self.params.model[entry]
        assert isinstance(recipe, Trainable)
        return recipe

    def _extra(self, names: list[CorpusName], part: str) -> dict[str, Rows]:
        found: dict[str, Rows] = {}
        for name in (name for name in names if name != self.params.corpus.source):
            corpus, parts = self.load(name)
            found[name] = Rows(corpus, getattr(parts, part))
            if found[name].table.empty:
                raise PclError(f"{name} has no {part} rows. Name it only under also_test.")
        return found


def _taught(train: pd.DataFrame, teacher: str, corpus: str) -> pd.DataFrame:
    """The rows with the teacher's probabilities, where it has any for them."""
    path = out_of_fold_file(teacher)
    advice = f"`python -m stages.cross_validate {teacher}` writes them. Or set teacher to null."
    if not path.is_file():
        raise PclError(f"teacher: there are no logits of {teacher} in {path}. {advice}")
    logits = pd.read_csv(path, dtype={"id": str}).set_index("id")
    if logits["corpus"].ne(corpus).any():
        raise PclError(f"teacher: the logits in {path} are not of the corpus {corpus}. {advice}")
    logits = logits.reindex(train["id"])
    taught = (label for label in LABELS if label in logits)
    return train.assign(**{target_column(each): expit(logits[each].to_numpy()) for each in taught})

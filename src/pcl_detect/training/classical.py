"""Fitting scikit-learn's five classical models, and keeping only their numbers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import Perceptron
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pcl_detect.core.params import Classical
from pcl_detect.core.progress import progress_bar
from pcl_detect.features.tfidf import Vocabulary, load_matrix
from pcl_detect.features.tokens import Indices
from pcl_detect.models.calibration import Scores
from pcl_detect.models.classical import ClassicalScorer, Forest, Linear
from pcl_detect.training.data import loss_weights
from pcl_detect.training.run import History
from pcl_detect.training.spec import RunSpec

# Keeps the log-odds of a pure leaf, or of a label with one class, finite.
_LEAST_PROBABILITY = 1e-3


class ClassicalEstimator:
    """One model per label. A raw score above 0 is the model's own decision."""

    def __init__(self, spec: RunSpec, labels: list[str], features: Sequence[Path]) -> None:
        assert isinstance(spec.recipe, Classical)
        self.spec, self.recipe, self.labels = spec, spec.recipe, labels
        matrices = [load_matrix(folder) for folder in features]
        self.corpus_sizes = [matrix.shape[0] for matrix in matrices]
        self.matrix = sparse.vstack(matrices, "csr")
        self.scorer = ClassicalScorer(Vocabulary.load(features[0].parent), {})

    def fit(
        self, train: pd.DataFrame, validation: pd.DataFrame, checkpoints: Path
    ) -> tuple[History, Scores]:
        matrix, weights = self.matrix[train.index], loss_weights(self.spec, train, self.labels)
        labels = progress_bar(self.labels, "Training", unit="label")
        for label, weight in zip(labels, weights.T, strict=True):
            # A mixed-in corpus may lack the label.
            known = train[label].notna().to_numpy()
            gold = train[label][known].to_numpy(np.intp)
            if gold.min() == gold.max():
                self.scorer.models[label] = Linear(_log_odds(gold[:1]), np.zeros(matrix.shape[1]))
            else:
                model = sklearn_estimator(self.recipe, self.spec.seed)
                model.fit(matrix[known], gold, sample_weight=weight[known])
                self.scorer.models[label] = as_arrays(model)
        return History(), self.logits(validation.index.to_numpy())

    def logits(self, rows: Indices) -> Scores:
        return self.scorer.matrix_logits(self.matrix[rows])

    def marks(self, rows: Indices) -> None:
        """It can name terms, but has learnt no spans to be judged by."""

    def save(self, folder: Path) -> None:
        self.scorer.save(folder)

    def load(self, folder: Path) -> None:
        self.scorer = ClassicalScorer.load(folder, self.labels)


def sklearn_estimator(recipe: Classical, seed: int) -> Any:
    match recipe.kind:
        case "svm":
            return LinearSVC(C=recipe.c, max_iter=10_000, random_state=seed)
        case "naive_bayes":
            return MultinomialNB(alpha=recipe.alpha)
        case "decision_tree":
            return DecisionTreeClassifier(
                max_depth=recipe.max_depth, min_samples_leaf=recipe.min_leaf_rows, random_state=seed
            )
        case "perceptron":
            return Perceptron(max_iter=recipe.epochs, tol=None, random_state=seed)
        case "gradient_boosting":
            return GradientBoostingClassifier(
                n_estimators=recipe.trees,
                max_depth=recipe.max_depth,
                learning_rate=recipe.learning_rate,
                max_features=0.1,
                random_state=seed,
            )


def as_arrays(fitted: Any) -> Linear | Forest:
    if isinstance(fitted, MultinomialNB):
        return Linear(np.diff(fitted.class_log_prior_), np.diff(fitted.feature_log_prob_.T)[:, 0])
    if isinstance(fitted, DecisionTreeClassifier):
        return Forest.of([fitted.tree_], [_log_odds(fitted.tree_.value[:, 0, 1])], bias=0.0)
    if isinstance(fitted, GradientBoostingClassifier):
        trees = [stage.tree_ for stage in fitted.estimators_[:, 0]]
        values = [fitted.learning_rate * tree.value[:, 0, 0] for tree in trees]
        return Forest.of(trees, values, bias=logit(fitted.init_.class_prior_[1]))
    return Linear(fitted.intercept_, fitted.coef_[0].copy())


def _log_odds(probability: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(logit(np.clip(probability, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))

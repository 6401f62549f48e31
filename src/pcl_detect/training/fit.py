"""The one place where a run is trained and its held-out rows are scored."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np
import pandas as pd

from pcl_detect.core.hashing import fingerprint
from pcl_detect.core.params import OnEncoder
from pcl_detect.core.store import Store
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.tokens import Indices
from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks
from pcl_detect.training.data import VALIDATION, RunData
from pcl_detect.training.features import Featurizer
from pcl_detect.training.run import CODE_DIGEST, History, Planned, Run, digest_of
from pcl_detect.training.spec import RunSpec


class Estimator(Protocol):
    """A kind of model, over the features of some corpora. Rows are known by their place in them."""

    # How many rows each corpus has.
    corpus_sizes: list[int]

    def fit(
        self, train: pd.DataFrame, validation: pd.DataFrame, checkpoints: Path
    ) -> tuple[History, Scores]:
        """Train, and return the history with the trained model's logits of `validation`."""
        ...

    def logits(self, rows: Indices) -> Scores:
        """Return [rows, labels]."""
        ...

    def marks(self, rows: Indices) -> Marks | None:
        """Return each token's chance to be in a span of PCL, if the model can tell."""
        ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


def make_estimator(run: Run, features: Sequence[Path], store: Store) -> Estimator:
    """Each kind is imported when it is met, so that it waits only for its own libraries."""
    if run.kind == "transformer":
        from pcl_detect.training.transformer import TransformerEstimator

        return TransformerEstimator(run.spec, run.labels, features, store)
    if run.kind == "phrases":
        from pcl_detect.training.phrases import PhraseEstimator

        return PhraseEstimator(run.spec, run.labels, run.reads_keyword, features, store)
    from pcl_detect.training.classical import ClassicalEstimator

    return ClassicalEstimator(run.spec, run.labels, features)


@contextmanager
def train_runs(
    planned: Planned, store: Store, features: Path | None = None
) -> Iterator[dict[str, Run]]:
    """Train each run and yield them all. Their files last until the block has ended well.

    After a failure, the same call goes on where it stopped. `features` holds each run's features
    under their key. Without it, they are made on the way.
    """
    for spec in {spec.entry: spec for spec, _ in planned.values()}.values():
        if isinstance(spec.recipe, OnEncoder):
            from pcl_detect.features.encoders import check_encoder

            check_encoder(spec.entry, spec.recipe)
    keys = {name: checkpoint_key(*plan, store) for name, plan in planned.items()}
    with ExitStack() as held:
        homes, runs = {}, {}
        # They are locked in one order, so that two queued experiments cannot wait for each other.
        for key in sorted(set(keys.values())):
            held.enter_context(store.lock(key))
            homes[key] = held.enter_context(store.resumable("train", key))
        for number, (name, (spec, data)) in enumerate(planned.items(), start=1):
            if len(planned) > 1:
                print(f"Run {number} of {len(planned)}: {name}", flush=True)
            if not store.holds(folder := homes[keys[name]] / "run"):
                store.put(folder, partial(_train, spec, data, features, store, folder.parent), {})
            runs[name] = Run(spec, data, folder)
        yield runs


def score_corpora(runs: Mapping[str, Run], store: Store, features: Path) -> dict[str, Scores]:
    """Return each run's logits for every corpus that has features there, by `run/corpus`."""
    logits = {}
    for name, run in runs.items():
        folders = sorted((features / run.spec.features.key).glob("*/"))
        estimator = make_estimator(run, folders, store)
        estimator.load(run.folder)
        ends = np.cumsum(estimator.corpus_sizes)
        for folder, rows in zip(folders, np.split(np.arange(ends[-1]), ends[:-1]), strict=True):
            logits[f"{name}/{folder.name}"] = estimator.logits(rows)
    return logits


def checkpoint_key(spec: RunSpec, data: RunData, store: Store) -> str:
    """Return a hash of all that a run depends on, so that it resumes no work but its own."""
    return fingerprint([digest_of(spec, data), CODE_DIGEST, _arithmetic(spec, store)], [])


def _train(
    spec: RunSpec, data: RunData, features: Path | None, store: Store, home: Path, folder: Path
) -> None:
    if not features:
        with TemporaryDirectory() as scratch:
            Featurizer(spec.features, data).write(data.corpora, Path(scratch, spec.features.key))
            return _train(spec, data, Path(scratch), store, home, folder)
    run, arithmetic = Run(spec, data, folder), _arithmetic(spec, store)
    if spec.recipe.encoder:
        print(f"Fitting on {arithmetic}.", file=sys.stderr)
    estimator = make_estimator(run, [features / spec.features.key / n for n in data.corpora], store)
    history, validated = estimator.fit(data.train, data.validation, home)

    folder.mkdir()
    logits = {VALIDATION: validated}
    logits |= {name: estimator.logits(rows.index.to_numpy()) for name, rows in data.tests.items()}
    marks = {}
    if spec.detector:
        estimator.save(folder)
    if spec.marks:
        for name, rows in data.tests.items():
            marked = with_spans(rows).index.to_numpy(np.intp)
            if len(marked) and (found := estimator.marks(marked)):
                marks[name] = found
    run.save(arithmetic, history, logits, marks)


def _arithmetic(spec: RunSpec, store: Store) -> str:
    """Return the device, and the precision in which this run trains on it."""
    if not (encoder := spec.recipe.encoder):
        return "cpu float64"
    # Torch takes seconds to import, which classical models need not pay.
    from pcl_detect.features.devices import pick_device, trains_in_bfloat16

    device = pick_device(store.device)
    return f"{device.type} {'bfloat16' if trains_in_bfloat16(encoder, device) else 'float32'}"

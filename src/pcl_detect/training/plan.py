"""From params.yaml to each stage's spec: the one place that decides which params matter.

It imports no large library, since it runs at the start of every `dvc repro`.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pcl_detect.core.errors import PclError
from pcl_detect.core.hashing import fingerprint
from pcl_detect.core.labels import Task
from pcl_detect.core.params import (
    BAD_VALUE_ADVICE,
    FOLD_COUNT,
    Beta,
    Committee,
    OnEncoder,
    Params,
    Phrases,
    Section,
    Tfidf,
    Trainable,
    TrainableRecipe,
    Transformer,
    Weighting,
)
from pcl_detect.corpora.locations import STARTER_TABLE, own_copy_digests, pins_of
from pcl_detect.features.snapshots import pinned
from pcl_detect.training.spec import (
    NOTES,
    DownloadSpec,
    EnsembleSpec,
    EvaluateSpec,
    FeaturesSpec,
    FitSpec,
    NegativeSampling,
    PrepareSpec,
    RowSpec,
    RunSpec,
    RuntimeSpec,
    SplitSpec,
    TableFile,
    TrainSpec,
    out_of_fold_file,
)

# These keys of a recipe have been applied elsewhere in its spec, or act only after training.
_NOT_FOR_TRAINING = {*Trainable.model_fields, "teacher", "pcl_share", "threshold", "rarity"}


def stage_specs(params: Params) -> dict[str, Section]:
    """Return every spec, by the name of its file under data/settings."""
    specs: dict[str, Section] = {
        "runtime": runtime_spec(params),
        "download": download_spec(params),
        "prepare": _prepare_spec(params),
        "split": SplitSpec(
            source=params.corpus.source,
            share=params.validation.share,
            seed=params.validation.seed,
            sampling=_sampling(params.ratio, params.seeds[0]),
            beta=params.beta,
        ),
    }
    source = {"source": params.corpus.source}
    for name in params.models:
        ensemble, behind = ensemble_spec(params, name), params_behind(params, name)
        features = {run.features.key: run.features for run in ensemble.runs.values()}
        detector = ensemble.first_seed()
        specs |= {
            f"{name}/features": FeaturesSpec(sets=list(features.values())),
            f"{name}/fit": FitSpec(runs=ensemble.runs),
            f"{name}/probe": FitSpec(runs=detector.runs),
            f"{name}/train": TrainSpec(
                ensemble=detector,
                params=behind | {"seed": params.seeds[0], "corpus": source},
                notes=_notes_on(name),
                table=_table_file(params, name),
            ),
            f"{name}/evaluate": EvaluateSpec(
                ensemble=ensemble, params=behind, hashed=params.model[name].hashed
            ),
        }
    return specs


def run_spec(
    entry: str,
    recipe: TrainableRecipe,
    *,
    task: Task,
    weighting: Weighting,
    beta: Beta,
    seed: int,
    tfidf: Tfidf | None = None,
    rows: RowSpec | None = None,
    detector: bool = False,
) -> RunSpec:
    """Return the spec of one run, less every setting that cannot change its weights."""
    keys = recipe.model_dump(exclude=_NOT_FOR_TRAINING)
    if isinstance(recipe, OnEncoder):
        keys["encoder"] = pinned(recipe.encoder)
        if not recipe.soft_targets:
            del keys["grade_targets"]
        if isinstance(recipe, Transformer) and not recipe.teacher:
            del keys["teacher_share"]
    folder = Path(recipe.encoder.name) if recipe.encoder else None
    return RunSpec(
        entry=entry,
        rows=rows,
        recipe=recipe.model_validate(keys),
        task=task,
        weighting=weighting,
        beta=Beta(
            pcl=beta.pcl if weighting == "ens" and task != "categories" else 0,
            categories=beta.categories if weighting == "ens" and task != "pcl" else 0,
        ),
        seed=seed,
        tfidf=None if recipe.encoder else tfidf,
        encoder_digest=fingerprint(None, [folder]) if folder and folder.is_dir() else None,
        detector=detector,
        marks=detector,
    )


def ensemble_spec(params: Params, name: str) -> EnsembleSpec:
    """Return all the runs of an entry: its members', for each fold and seed."""
    _check_committee(params, name)
    runs: dict[str, RunSpec] = {}
    seeds: dict[int, list[str]] = {}
    for seed in params.seeds_of(name):
        ending = f".seed-{seed}" if seeds else ""
        of_seed = {
            run + ending: spec
            for entry in params.members_of(name)
            for run, spec in _runs_of(params, entry, seed)
        }
        runs |= of_seed
        seeds[seed] = list(of_seed)
    _, *others = runs
    runs |= {run: runs[run].model_copy(update={"marks": False}) for run in others}
    recipe = params.model[name]
    return EnsembleSpec(
        runs=runs,
        seeds=seeds,
        committee=recipe if isinstance(recipe, Committee) else None,
        pcl_share=recipe.pcl_share if isinstance(recipe, Phrases) else None,
        threshold=recipe.threshold if isinstance(recipe, Phrases) else None,
        rarity=first.rarity if isinstance(first := _recipes(params, name)[0], Phrases) else None,
    )


def _runs_of(params: Params, entry: str, shared_seed: int) -> Iterator[tuple[str, RunSpec]]:
    """Yield a run for each fold that the entry names, or each of `validation.folds`, or one."""
    (recipe,) = _recipes(params, entry)
    seed = shared_seed if recipe.seed is None else recipe.seed
    source = params.corpus.source
    corpus = recipe.train_on or source
    teacher = recipe.teacher if isinstance(recipe, Transformer) else None
    count = FOLD_COUNT if recipe.folds else params.validation.folds
    folds = sorted(set(recipe.folds) or range(1, count + 1)) if count else [None]
    for fold in folds:
        rows = RowSpec(
            source=source,
            corpus=corpus,
            also_train=tuple(name for name in recipe.also_train if name != corpus),
            also_validate=tuple(name for name in recipe.also_validate if name != corpus),
            also_test=tuple(name for name in recipe.also_test if name != source),
            share=params.validation.share,
            split_seed=params.validation.seed,
            fold=fold,
            fold_count=count,
            sampling=_sampling(params.ratio, shared_seed),
            entry_sampling=_sampling(recipe.ratio, seed),
            teacher=teacher,
            teacher_digest=teacher and fingerprint(None, [out_of_fold_file(teacher)]),
        )
        yield (
            f"{entry}.{fold}" if fold else entry,
            run_spec(
                entry,
                recipe,
                task=recipe.task or params.task,
                weighting=recipe.weighting or params.weighting,
                beta=params.beta,
                seed=seed,
                tfidf=params.tfidf,
                rows=rows,
                detector=True,
            ),
        )


def _recipes(params: Params, name: str) -> list[TrainableRecipe]:
    recipes = (params.model[entry] for entry in params.members_of(name))
    return [recipe for recipe in recipes if not isinstance(recipe, Committee)]


def _sampling(ratio: float | None, seed: int) -> NegativeSampling | None:
    return None if ratio is None else NegativeSampling(ratio=ratio, seed=seed)


def _check_committee(params: Params, name: str) -> None:
    """Members that hold out different rows cannot be calibrated as the mix that is served."""
    source = params.corpus.source
    held_out = {
        entry: (set(recipe.folds), recipe.train_on or source, set(recipe.also_validate) - {source})
        for entry, recipe in zip(params.members_of(name), _recipes(params, name), strict=True)
    }
    first, *others = held_out
    for other in others:
        if held_out[other] != held_out[first]:
            raise PclError(
                f"model.{name}: its members {first} and {other} hold out different rows, so no "
                "row shows how they score together. Give them the same folds, train_on and "
                f"also_validate.\n{BAD_VALUE_ADVICE}"
            )


def params_behind(params: Params, name: str) -> dict[str, Any]:
    """Return the part of params.yaml that an entry's results depend on, in the file's layout."""
    shared = {"task", "weighting", "beta", "ratio", "validation", "corpus"}
    if not all(recipe.encoder for recipe in _recipes(params, name)):
        shared.add("tfidf")
    entries = dict.fromkeys([name, *params.members_of(name)])
    return params.model_dump(include=shared) | {
        "seed": seeds if len(seeds := params.seeds_of(name)) > 1 else seeds[0],
        "model": {entry: params.model[entry].model_dump() for entry in entries},
    }


def corpora_of(params: Params, *names: str) -> list[str]:
    """Return every corpus that these entries read, `corpus.source` first."""
    corpora: list[str] = [params.corpus.source]
    for recipe in (recipe for name in names for recipe in _recipes(params, name)):
        corpora += [recipe.train_on] if recipe.train_on else []
        corpora += [*recipe.also_train, *recipe.also_validate, *recipe.also_test]
    return list(dict.fromkeys(corpora))


def download_spec(params: Params) -> DownloadSpec:
    corpora = corpora_of(params, *params.models)
    pins = pins_of(params, corpora)
    return DownloadSpec(corpora=corpora, pins=pins, own_copies=own_copy_digests(pins))


def _prepare_spec(params: Params) -> PrepareSpec:
    corpora = corpora_of(params, *params.models)
    starter = fingerprint(None, [STARTER_TABLE]) if "starter" in corpora else None
    return PrepareSpec(corpora=corpora, settings=params.corpus, starter_digest=starter)


def runtime_spec(params: Params) -> RuntimeSpec:
    recipes = (recipe for name in params.models for recipe in _recipes(params, name))
    return RuntimeSpec(
        device=params.device,
        checkpoint_seconds=params.checkpoint_seconds,
        depths=[(pinned(r.encoder), r.depths) for r in recipes if isinstance(r, OnEncoder)],
    )


def _table_file(params: Params, name: str) -> TableFile | None:
    path = Path(params.corpus.path)
    if "table" not in corpora_of(params, name) or not path.is_file():
        return None
    with path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    return TableFile(name=path.name, sha256=digest, label_column=params.corpus.columns.label)


def _notes_on(name: str) -> str:
    path = NOTES / f"{name}.md"
    # README.md describes the folder, also where letter case does not tell files apart.
    if name.lower() == "readme" or not path.is_file():
        return ""
    return path.read_text("utf-8-sig", errors="replace").strip()

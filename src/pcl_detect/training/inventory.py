"""What a store holds, which entries use it, and removing the rest."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.errors import PclError
from pcl_detect.core.seal import damage_in, made_of
from pcl_detect.features.pairs import contexts_of
from pcl_detect.training.experiment import Experiment
from pcl_detect.training.features import facts_by_depth, pairs_facts, tfidf_facts
from pcl_detect.training.layout import Layout
from pcl_detect.training.run import Run
from pcl_detect.training.store import Store

KINDS = ("downloads", "tfidf", "pairs", "trunks", "highlighters", "runs")
# Only such names are the store's own. Anything else that lies there is left alone.
_KEY = re.compile(r"(?:train-|encode-)?([0-9a-f]{16})")
_PARTIAL = ".partial-"


@dataclass(frozen=True)
class Item:
    kind: str
    folder: Path
    users: list[str]

    @property
    def is_kept(self) -> bool:
        """A download may have come from a copy that is gone, and takes little room."""
        return bool(self.users) or (self.kind == "downloads" and not self.is_partial)

    @property
    def is_partial(self) -> bool:
        return self.folder.name.startswith(_PARTIAL)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())

    @property
    def about(self) -> str:
        if self.is_partial or self.kind == "checkpoints":
            return "unfinished"
        if damage := damage_in(self.folder):
            return f"damaged: {damage}"
        facts = made_of(self.folder)
        if settings := facts.get("settings"):
            return f"{settings['recipe']['kind']}, {settings['weighting']}, seed {settings['seed']}"
        encoder = facts.get("encoder", {})
        layers = f", {encoder['frozen_layers']} layers" if "frozen_layers" in encoder else ""
        return f"{encoder.get('name', '')}{layers}"


def keys_of(experiment: Experiment, store: Store) -> set[str]:
    """Of its run and features, whether or not they have been made."""
    recipe, layout = experiment.recipe, Layout(experiment)
    run = experiment.key(store.arithmetic(recipe.encoder))
    keys = {run, *_needs_of(store.root / "runs" / run)}
    if not recipe.encoder:
        assert experiment.tfidf
        parts = {"train": layout.job.train, **layout.tested}
        return keys | {fingerprint(tfidf_facts(experiment.tfidf, parts), [])}
    keyword = contexts_of(layout.job.train, recipe.encoder.keyword) is not None
    for corpus in layout.corpora:
        keys.add(pairs := fingerprint(pairs_facts(recipe.encoder, corpus, keyword), []))
        trunks = facts_by_depth(store, recipe.encoder, store.root / "pairs" / pairs, recipe.depths)
        keys |= {fingerprint(facts, []) for facts in trunks.values()}
    return keys


def keys_like(recipe: dict[str, object], store: Store) -> set[str]:
    """For an entry whose rows are not at hand: every run of its recipe, with their features."""
    runs = (folder for folder in store.root.glob("runs/*") if folder.is_dir())
    alike = [run for run in runs if made_of(run).get("settings", {}).get("recipe") == recipe]
    return {key for run in alike for key in (run.name, *_needs_of(run))}


def _needs_of(folder: Path) -> list[str]:
    if not folder.is_dir() or damage_in(folder):
        return []
    return [name.partition("/")[2] for name in Run(folder).facts["needs"]]


def items_in(store: Store, keys_by_entry: Mapping[str, set[str]]) -> Iterator[Item]:
    homes = {kind: store.root / kind for kind in KINDS} | {"checkpoints": store.checkpoints}
    for kind, home in homes.items():
        for folder in sorted(filter(Path.is_dir, home.glob("*"))):
            if named := _KEY.fullmatch(folder.name):
                users = [entry for entry, keys in keys_by_entry.items() if named[1] in keys]
                yield Item(kind, folder, users)
            elif folder.name.startswith(_PARTIAL):
                yield Item(kind, folder, [])


def remove(store: Store, items: Iterable[Item]) -> None:
    """Refuses while anything is being made, as an unfinished folder may then be in use."""
    with ExitStack() as held:
        try:
            for lock in store.root.glob("*/*.lock"):
                with FileLock(lock, timeout=0):
                    pass
            for item in items:
                if item.kind in KINDS and not item.is_partial:
                    held.enter_context(FileLock(store.lock_file(item.kind, item.folder.name), 0))
                shutil.rmtree(item.folder)
                held.close()
        except Timeout as error:
            raise PclError("A run is using the store. Try again when it has ended.") from error

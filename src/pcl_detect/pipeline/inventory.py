"""What a store holds, which entries use it, and removing the rest."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import SCRATCH
from pcl_detect.core.hashing import fingerprint
from pcl_detect.core.params import OnEncoder, Params
from pcl_detect.core.store import (
    DOWNLOADS,
    HIGHLIGHTERS,
    LOCKS,
    STATES,
    Store,
    find_damage,
    made_of,
    remove_own_files,
)
from pcl_detect.training.plan import ensemble_spec

# Only such names are the store's own. Anything else that lies there is left alone.
_OWN_NAME = re.compile(rf"(train-|encode-)?[0-9a-f]{{16}}|{re.escape(SCRATCH)}.*")
_UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Item:
    kind: str
    folder: Path
    users: list[str]

    @property
    def is_kept(self) -> bool:
        """A download may have come from a copy that is gone, and takes little room."""
        return bool(self.users) or self.kind == DOWNLOADS

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())

    @property
    def about(self) -> str:
        if self.kind == _UNFINISHED:
            return ""
        if damage := find_damage(self.folder):
            return f"damaged: {damage}"
        facts = made_of(self.folder)
        if encoder := facts.get("encoder"):
            # The states of earlier releases have their depth in the encoder's keys.
            return f"{encoder['name']}, {facts.get('layers', encoder.get('frozen_layers'))} layers"
        return str(facts.get("corpus", ""))


def users_of_states(params: Params, store: Store, features: Sequence[Path]) -> dict[str, list[str]]:
    """Return the entries that use each key's states, given their tokens under `features`."""
    users: dict[str, dict[str, None]] = {}
    trained = [name for name in params.model if (features[0] / name).is_dir()]
    for name in trained:
        for spec in ensemble_spec(params, name).runs.values():
            if not isinstance(recipe := spec.recipe, OnEncoder):
                continue
            # Torch takes seconds to import, which a project of classical models need not pay.
            from pcl_detect.training.states import facts_by_depth

            for folder in features:
                for pairs in (folder / name / spec.features.key).glob("*/"):
                    for facts in facts_by_depth(
                        store, recipe.encoder, pairs, recipe.depths
                    ).values():
                        users.setdefault(fingerprint(facts, []), {})[spec.entry] = None
    return {key: list(entries) for key, entries in users.items()}


def items_in(store: Store, users: Mapping[str, list[str]]) -> Iterator[Item]:
    homes = {kind: store.root / kind for kind in (DOWNLOADS, STATES, HIGHLIGHTERS)}
    for kind, home in (homes | {_UNFINISHED: store.checkpoints}).items():
        for folder in sorted(filter(Path.is_dir, home.glob("*"))):
            if _OWN_NAME.fullmatch(folder.name):
                is_scratch = folder.name.startswith(SCRATCH)
                yield Item(_UNFINISHED if is_scratch else kind, folder, users.get(folder.name, []))


def remove(store: Store, items: Iterable[Item]) -> None:
    """Refuse while anything is being made, as an unfinished folder may then be in use."""
    with ExitStack() as held:
        try:
            for lock in list((store.root / LOCKS).glob("*")):
                with store.lock(lock.name, timeout=0):
                    pass
            for item in items:
                held.enter_context(store.lock(item.folder.name.rpartition("-")[2], timeout=0))
                remove_own_files(item.folder)
                held.close()
        except Timeout as error:
            raise PclError("A run is using the store. Try again when it has ended.") from error

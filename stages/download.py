from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pcl_detect.core.params import Params
from pcl_detect.core.seal import copy_contents
from pcl_detect.corpora.download import copy_key, gather, pins_of
from pcl_detect.corpora.sources import SOURCES
from pcl_detect.training.entry_settings import corpora_of
from stages.common import RAW, not_written_by_stages, replacing, run, store_of


def foreign_patterns(params: Params) -> list[str]:
    """Which files belong in `RAW` depends on the params, so .dvcignore cannot list them."""
    pinned = params.download.items()
    names = [name for corpus, pins in pinned for name in (*pins, *SOURCES[corpus].members)]
    in_raw = [f"/{RAW.as_posix()}/*", *(f"!/{RAW.as_posix()}/{name}" for name in names)]
    return [*not_written_by_stages(), *in_raw]


def gather_all(params: Params, corpora: Iterable[str], target: Path) -> None:
    """Each is fetched once, as DVC's cache must not hold it."""
    with replacing(target, foreign_patterns(params)) as folder:
        for corpus, pins in pins_of(params, corpora).items():
            key, build = copy_key(pins, corpus), partial(gather, pins, corpus=corpus)
            stored = store_of(params).once("downloads", key, build)
            copy_contents(stored, folder)


def download(params: Params) -> None:
    gather_all(params, corpora_of(params), RAW)


if __name__ == "__main__":
    run(download)

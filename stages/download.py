import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pcl_detect.corpora.download import copy_key, gather, pins_of
from pcl_detect.entry_settings import corpora_of
from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from stages.common import RAW, run, store_of


def gather_all(params: Params, corpora: Iterable[str], target: Path) -> None:
    """Each is fetched once, as DVC's cache must not hold it."""
    with whole_folder(target) as folder:
        for corpus, pins in pins_of(params, corpora).items():
            key, build = copy_key(pins, corpus), partial(gather, pins, corpus=corpus)
            stored = store_of(params).once("downloads", key, build)
            shutil.copytree(stored, folder, dirs_exist_ok=True)


def download(params: Params) -> None:
    gather_all(params, corpora_of(params), RAW)


if __name__ == "__main__":
    run(download)

"""Reads TalkDown (Wang and Potts, 2019): Reddit posts, each with a reply that may object to it."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from pcl_detect.core.errors import PclError, first_line, warn
from pcl_detect.core.labels import PCL
from pcl_detect.core.limits import LARGEST_FILE
from pcl_detect.core.progress import progress_bar
from pcl_detect.core.text import normalise
from pcl_detect.corpora.schema import build_corpus
from pcl_detect.tables.flags import read_flag
from pcl_detect.tables.read import Source, open_table
from pcl_detect.tables.table import cell_text

# Rows by second-hand accounts, some of them approximate.
FILES = {
    "balanced_train.jsonl": 5208,
    "balanced_dev.jsonl": 650,
    "balanced_test.jsonl": 652,
    "imbalanced_train.jsonl": 54684,
    "imbalanced_dev.jsonl": 6825,
    "imbalanced_test.jsonl": 6846,
}
NEEDED = ("balanced_train.jsonl", "balanced_test.jsonl")
_COUNT_TOLERANCE = 0.02
_SPLITS = {"train": "train", "dev": "validation", "test": "dev"}


def unpack(archive: Path, folder: Path) -> None:
    """Take the release's files by their base names, so that no member chooses where it lands."""
    try:
        with tarfile.open(archive) as members:
            for member in members:
                name = PurePosixPath(member.name).name
                if name not in FILES or not member.isfile():
                    continue
                if (folder / name).exists():
                    raise PclError(f"{archive.name} holds {name} twice.")
                if member.size > LARGEST_FILE:
                    raise PclError(f"{name} is past {LARGEST_FILE:,} bytes, the limit.")
                if content := members.extractfile(member):
                    with (folder / name).open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise PclError(f"{archive.name} is damaged ({first_line(error)}).") from error


def read_talkdown(folder: Path) -> pd.DataFrame:
    """`id`, `file`, `post`, `quoted`, `reply`, `group` and `pcl`, from the files in `folder`.

    The label describes the span that the reply quotes. `post` is that span where the copy has it,
    which `quoted` says, and otherwise the whole post.
    """
    if lacking := [name for name in NEEDED if not (folder / name).is_file()]:
        raise PclError(f"Your copy of TalkDown lacks {' and '.join(lacking)}.")
    rows = []
    for name, expected in FILES.items():
        if not (folder / name).is_file():
            continue
        read = list(progress_bar(_rows(folder / name), name, expected, unit="row", delay=2))
        if len({row[PCL] for row in read}) < 2:
            raise PclError(f"{folder / name} must have both condescending posts and others.")
        if abs(len(read) - expected) > _COUNT_TOLERANCE * expected:
            warn(f"{name} has {len(read)} rows, not about {expected}.")
        rows += read
    corpus = pd.DataFrame(rows)
    # Copies of one post stay together in every split and resample.
    groups = corpus.groupby("whole_post")["id"].transform("first")
    return corpus.drop(columns="whole_post").assign(group=groups)


def split_of(posts: pd.DataFrame) -> "pd.Series[str]":
    return posts["file"].map(lambda name: _SPLITS[name.partition("_")[2]])


def balanced_posts(posts: pd.DataFrame) -> pd.DataFrame:
    """The balanced files' posts, in the layout of `corpora.schema`."""
    rows = posts.assign(text=posts["post"], split=split_of(posts))
    rows = rows[rows["file"].str.startswith("balanced")][["id", "text", "group", "split", PCL]]
    return build_corpus({str(k): v for k, v in row.items()} for row in rows.to_dict("records"))


def is_partial(corpus: pd.DataFrame) -> bool:
    return set(corpus["file"]) != {Path(name).stem for name in FILES}


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    # The release also names each post's and reply's author. Those fields stop here.
    with open_table(Source(path), "post") as table:
        post, reply, label = map(table.require, ("post", "reply", "label"))
        for place, (number, cells) in enumerate(table.rows, start=1):
            quoted = normalise(cell_text(cells.get("quotedpost")))
            whole_post = normalise(cell_text(cells.get(post)))
            yield {
                "id": f"{path.stem}-{place}",
                "file": path.stem,
                "post": quoted or whole_post,
                "whole_post": whole_post,
                "quoted": bool(quoted),
                "reply": normalise(cell_text(cells.get(reply))),
                PCL: read_flag(table.name, number, cells, label),
            }

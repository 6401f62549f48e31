"""Gathering TalkDown and the Unhealthy Comments file: the user's own first, then downloads."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pooch

from pcl_detect.corpora import talkdown, ucc
from pcl_detect.corpora.fetch import fetch, require_consent
from pcl_detect.corpora.own_copy import own_folder
from pcl_detect.errors import PclError
from pcl_detect.files import whole_folder
from pcl_detect.studies.domains.settings import Address, Downloads

ARCHIVE = "talkdown.tar.gz"

_TALKDOWN_TERMS = """\
TalkDown (Wang and Potts, 2019) holds Reddit users' posts. Its repository is under AGPL-3.0 and
names no separate licence for the data."""
_UCC_TERMS = "The Unhealthy Comments Corpus (Price et al., 2020) is under CC BY-NC-SA 4.0."
_OWN_COPY = "To use your own copy, set PCL_CORPORA=FOLDER and put "


def own_files() -> dict[str, Path]:
    """By name. TalkDown's archive goes before loose files, which may be only a part of it."""
    if not (root := own_folder()):
        return {}
    reddit = _found(root / "talkdown", [ARCHIVE]) or _found(root / "talkdown", talkdown.FILES)
    return reddit | _found(root / "ucc", [ucc.FILE])


def gather(downloads: Downloads, target: Path) -> None:
    """Fill `target` with the files of both corpora, or leave nothing."""
    own = own_files()
    with whole_folder(target) as folder:
        for name, path in own.items():
            shutil.copyfile(path, folder / name)
        if own.keys() <= {ucc.FILE}:
            advice = f"{_OWN_COPY}{ARCHIVE} or its files in FOLDER/talkdown/."
            require_consent(_TALKDOWN_TERMS, advice)
            # Its hash is second-hand, so the reader checks the fields and counts instead.
            fetch(downloads.talkdown.url, None, folder / ARCHIVE, advice)
        if ucc.FILE not in own:
            advice = f"{_OWN_COPY}{ucc.FILE} in FOLDER/ucc/."
            require_consent(_UCC_TERMS, advice)
            fetch(downloads.ucc.url, downloads.ucc.sha256, folder / ucc.FILE, advice)
        _warn_if_unpinned(folder / ucc.FILE, downloads.ucc)
        if (archive := folder / ARCHIVE).exists():
            _warn_if_unpinned(archive, downloads.talkdown)
            talkdown.unpack(archive, folder)
            archive.unlink()


def _found(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    found = {}
    for name in names:
        paths = sorted(folder.rglob(name))
        if len(paths) > 1:
            raise PclError(f"There are two copies of {name}: {paths[0]} and {paths[1]}. Keep one.")
        if paths:
            found[name] = paths[0]
    return found


def _warn_if_unpinned(path: Path, pin: Address) -> None:
    if (digest := pooch.file_hash(path)) != pin.sha256:
        print(f"warning: {path.name} has sha256 {digest}, not the pinned one.", file=sys.stderr)

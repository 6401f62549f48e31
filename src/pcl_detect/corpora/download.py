"""Gathering Don't Patronize Me!: the user's own files first, then pinned downloads."""

import os
import sys
from pathlib import Path

import pooch
import requests

from pcl_detect.corpora.own_copy import find_own_file
from pcl_detect.errors import PclError, first_line
from pcl_detect.files import whole_folder
from pcl_detect.params import PinnedFile

RETRIES = 2
# Seconds to connect and to wait for bytes: with no network, all tries end within about ten.
TIMEOUT = (2.5, 20)

TERMS = """\
Don't Patronize Me! (Pérez-Almendros, Espinosa-Anke and Schockaert, 2020) is for research use
only. Its authors give it out on request: https://forms.gle/VN8hwbdGYkf5KHiKA
The paragraphs would be downloaded from a third party's public teaching copy."""


def gather(pins: dict[str, PinnedFile], target: Path) -> None:
    """Fill `target` with every pinned file, or leave nothing."""
    own = {name: find_own_file(name, pin) for name, pin in pins.items()}
    wanted = {name: pin for name, pin in pins.items() if not own[name]}
    if wanted and not _terms_accepted():
        raise PclError(
            "The corpus's terms were not accepted. To accept them without a prompt, set "
            f"PCL_ACCEPT_TERMS=1.\n{_other_ways(wanted)}"
        )
    with whole_folder(target) as folder:
        for name, found in own.items():
            if found:
                (folder / name).write_bytes(found.content)
        _download(wanted, folder)


def _terms_accepted() -> bool:
    print(TERMS, file=sys.stderr)
    if os.environ.get("PCL_ACCEPT_TERMS") == "1":
        return True
    if not sys.stdin.isatty():
        return False
    print("Will you use it for research only? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _download(pins: dict[str, PinnedFile], folder: Path) -> None:
    store = pooch.create(
        folder,
        base_url="",
        registry={name: f"sha256:{pin.sha256}" for name, pin in pins.items()},
        urls={name: pin.url for name, pin in pins.items()},
        retry_if_failed=RETRIES,
    )
    for name, pin in pins.items():
        try:
            store.fetch(name, downloader=pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT))
        except (requests.RequestException, ValueError) as error:
            raise PclError(
                f"Cannot download {name} from {pin.url}: {first_line(error)}\n{_other_ways(pins)}"
            ) from error


def _other_ways(pins: dict[str, PinnedFile]) -> str:
    files = "".join(f"\n  FOLDER/dpm/{name}" for name in pins)
    return (
        "To use your own copy, set PCL_CORPORA=FOLDER and put these there, loose or in the "
        f"authors' zip:{files}\n`make demo` needs no corpus."
    )

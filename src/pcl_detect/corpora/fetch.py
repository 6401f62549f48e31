"""Downloading a corpus file, once the user has accepted its terms."""

import os
import sys
from pathlib import Path

import pooch
import requests

from pcl_detect.core.errors import PclError, first_line

RETRIES = 2
# Seconds to connect and to wait for bytes: with no network, all tries end within about ten.
TIMEOUT = (2.5, 20)


def require_consent(terms: str, other_ways: str) -> None:
    print(terms, file=sys.stderr)
    if os.environ.get("PCL_ACCEPT_TERMS") == "1":
        return
    if sys.stdin.isatty():
        print("Will you use it for research only? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise PclError(
        "The corpus's terms were not accepted. To accept them without a prompt, set "
        f"PCL_ACCEPT_TERMS=1.\n{other_ways}"
    )


def fetch(url: str, sha256: str | None, target: Path, other_ways: str) -> None:
    """Without `sha256`, any complete answer is taken."""
    name = target.name
    store = pooch.create(
        target.parent,
        base_url="",
        registry={name: sha256 and f"sha256:{sha256}"},
        urls={name: url},
        retry_if_failed=RETRIES,
    )
    try:
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=TIMEOUT)
        store.fetch(name, downloader=downloader)
    except (requests.RequestException, ValueError) as error:
        raise PclError(
            f"Cannot download {name} from {url}: {first_line(error)}\n{other_ways}"
        ) from error

"""Gathering Don't Patronize Me!: the user's own files first, then pinned downloads."""

from pathlib import Path

from pcl_detect.corpora.fetch import fetch, require_consent
from pcl_detect.corpora.own_copy import find_own_file
from pcl_detect.files import whole_folder
from pcl_detect.params import PinnedFile

TERMS = """\
Don't Patronize Me! (Pérez-Almendros, Espinosa-Anke and Schockaert, 2020) is for research use
only. Its authors give it out on request: https://forms.gle/VN8hwbdGYkf5KHiKA
The paragraphs would be downloaded from a third party's public teaching copy."""


def gather(pins: dict[str, PinnedFile], target: Path) -> None:
    """Fill `target` with every pinned file, or leave nothing."""
    own = {name: find_own_file(name, pin) for name, pin in pins.items()}
    wanted = {name: pin for name, pin in pins.items() if not own[name]}
    if wanted:
        require_consent(TERMS, _other_ways(wanted))
    with whole_folder(target) as folder:
        for name, found in own.items():
            if found:
                (folder / name).write_bytes(found.content)
            else:
                fetch(pins[name].url, pins[name].sha256, folder / name, _other_ways(wanted))


def _other_ways(pins: dict[str, PinnedFile]) -> str:
    files = "".join(f"\n  FOLDER/dpm/{name}" for name in pins)
    return (
        "To use your own copy, set PCL_CORPORA=FOLDER and put these there, loose or in the "
        f"authors' zip:{files}\n`make demo` needs no corpus."
    )

"""Keeping what users write about a detector, although each run writes its card afresh."""

import zlib
from pathlib import Path

NOTES = Path("notes")
_SEAL = (
    "<!-- Written afresh by each run. Notes that should last go in notes/{name}.md. {crc:08x} -->\n"
)


def notes_of(name: str) -> str:
    path = NOTES / f"{name}.md"
    # README.md describes the folder, also where letter case does not tell files apart.
    if name.lower() == "readme" or not path.is_file():
        return ""
    return path.read_text("utf-8-sig", errors="replace").strip()


def sealed(text: str, name: str) -> str:
    """The card with a last line by which an edit shows."""
    return text + _SEAL.format(name=name, crc=zlib.crc32(text.encode()))


def is_edited(card: Path) -> bool:
    """A card from before cards were sealed may have been, so it counts as edited."""
    content = card.read_bytes().decode(errors="replace")
    body = content[: content.rfind("<!-- Written afresh")]
    return content != sealed(body, card.parent.name)

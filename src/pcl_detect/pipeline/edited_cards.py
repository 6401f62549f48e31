"""Keeping what a user wrote on a card, which the stage `train` writes afresh."""

import shutil
import zlib
from pathlib import Path

from pcl_detect.core.errors import warn
from pcl_detect.pipeline.outputs import OWN
from pcl_detect.training.cards.notes import NOTES, is_edited


def keep_edited_card(card: Path) -> None:
    if not card.is_file() or not is_edited(card):
        return
    name = card.parent.name
    kept = OWN / "cards" / f"{name}-{zlib.crc32(card.read_bytes()):08x}.md"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(card, kept)
        warn(
            f"{card} may hold edits, and will be written again. A copy is in {kept}. What you "
            f"write in {NOTES}/{name}.md goes on every later card."
        )

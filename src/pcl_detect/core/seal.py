"""The record in a stored folder: what made it, and a checksum of each of its files."""

import zlib
from pathlib import Path
from typing import Any

from pcl_detect.core.files import read_json, write_json

RECORD_FILE = "record.json"


def checksum(path: Path) -> int:
    """CRC-32, which finds accidents at the speed of reading."""
    crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc


def checksums(folder: Path) -> dict[str, int]:
    """Of every file but the hidden ones, which file managers leave wherever they have been."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        name.as_posix(): checksum(folder / name)
        for name in names
        if name != Path(RECORD_FILE) and not any(part.startswith(".") for part in name.parts)
    }


def seal(folder: Path, made_of: dict[str, Any]) -> None:
    write_json(folder / RECORD_FILE, {"made_of": made_of, "files": checksums(folder)})


def made_of(folder: Path) -> dict[str, Any]:
    """Empty where there is no record to read."""
    return _record(folder, "made_of") or {}


def damage_in(folder: Path) -> str | None:
    """What is wrong with the folder, if anything."""
    if (expected := _record(folder, "files")) is None:
        return f"its {RECORD_FILE} is missing or cannot be read"
    for name, crc in expected.items():
        if not (folder / name).is_file():
            return f"{name} is missing"
        if checksum(folder / name) != crc:
            return f"{name} has changed"
    return None


def sealed_files(folder: Path) -> list[Path]:
    """Those that its record lists. Any other file there is someone else's."""
    return [folder / name for name in _record(folder, "files") or ()]


def _record(folder: Path, part: str) -> dict[str, Any] | None:
    try:
        return dict(read_json(folder / RECORD_FILE)[part])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None

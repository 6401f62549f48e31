"""From what a user calls a detector to its folder."""

import os
import re
from pathlib import Path

from pcl_detect.detector.downloads import detector_from_the_hub
from pcl_detect.detector.files import MANIFEST_FILE

STARTER = "starter"
SHIPPED = Path(__file__).parents[1] / "shipped"

# A folder, `starter`, or a string that names a repository on the Hub. A `Path` is never the last:
# it has lost any "./" by which the user said that they meant a folder.
DetectorName = str | os.PathLike[str]

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>\S+))?", re.ASCII)


def locate(detector: DetectorName) -> Path:
    """A folder that holds a detector always wins over a name. One on the Hub is downloaded."""
    if os.fspath(detector) == STARTER and not Path(STARTER, MANIFEST_FILE).is_file():
        return SHIPPED / STARTER
    if named := _on_the_hub(detector):
        return detector_from_the_hub(**named.groupdict())
    return Path(detector)


def name_of(detector: DetectorName) -> str:
    return os.fspath(detector) if _on_the_hub(detector) else locate(detector).resolve().name


def as_seen_elsewhere(detector: DetectorName) -> str:
    """What finds the same detector from another working folder, even after a branch has moved."""
    folder = locate(detector)
    if named := _on_the_hub(detector):
        return f"{named['repository']}@{folder.name}"
    return STARTER if folder == SHIPPED / STARTER else str(folder.resolve())


def _on_the_hub(detector: DetectorName) -> re.Match[str] | None:
    """Where its first folder exists, it is a path, perhaps mistyped, and no server hears of it."""
    if not isinstance(detector, str) or os.path.lexists(detector.partition("/")[0]):
        return None
    return _HUB_NAME.fullmatch(detector)

"""Drawing rows to label from every group of an archive."""

import zlib

import numpy as np

from pcl_detect.core.errors import PclError
from pcl_detect.prevalence.archive import Archive
from pcl_detect.prevalence.design import divide, draw
from pcl_detect.prevalence.keys import Key, Sample


def draw_sample(archive: Archive, size: int, seed: int) -> tuple[dict[int, Key], list[int]]:
    """The drawn rows' keys by their places in the file, and how many each group gave.

    The order is shuffled: that hides the scores, and the top rows alone are still a fair sample.
    """
    if size < len(archive.groups):
        raise PclError(
            f"--size {size} is for all groups together, and {archive.name} has "
            f"{len(archive.groups):,}. Raise it, or divide by fewer columns."
        )
    random, rows, members = np.random.default_rng(seed), archive.rows, archive.members()
    sizes = divide(size, [len(group) for group in members])
    drawn: list[tuple[int, float]] = []
    for group, part in zip(members, sizes, strict=True):
        places, chances = draw(rows["score"][group], part, random)
        drawn += zip(group[places].tolist(), chances.tolist(), strict=True)
    drawn = [drawn[place] for place in random.permutation(len(drawn))]
    mark = zlib.crc32(str([row for row, _ in drawn]).encode()) % 16**6
    sample = Sample(mark, len(drawn), len(archive))
    keys = {
        int(rows["place"][row]): Key(
            sample, int(rows["text"][row]), int(rows["cells"][row]), chance
        )
        for row, chance in drawn
    }
    return keys, sizes

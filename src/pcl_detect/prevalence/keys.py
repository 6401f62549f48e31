"""The key that ties a drawn row to its archive.

Spreadsheets round numbers and rewrite dates, but leave a word like this alone. So it holds all that
an estimate needs but the label. Users keep labelled files, so this spelling must stay readable.
"""

import re
from dataclasses import dataclass
from typing import Self

KEY_COLUMN = "draw_key"
CHANCE_COLUMN = "draw_chance"
_KEY = re.compile(
    r"s([0-9a-f]{6})_([1-9]\d{0,11})of(\d{1,12})_([0-9a-f]{16})([0-9a-f]{8})"
    # Earlier releases spelled the chance out.
    r"(?:x([0-9a-f]{8})|_(1|0\.0*[1-9]\d*|[1-9](?:\.\d+)?e-\d\d))"
)


@dataclass(frozen=True)
class Sample:
    # Tells apart samples of one size from one archive.
    mark: int
    size: int
    archive_rows: int


@dataclass(frozen=True)
class Key:
    sample: Sample
    # The archive's digests of the row.
    text: int
    cells: int
    chance: float

    def __str__(self) -> str:
        sample = f"s{self.sample.mark:06x}_{self.sample.size}of{self.sample.archive_rows}"
        return f"{sample}_{self.text:016x}{self.cells:08x}x{_veiled(self.chance, self.text):08x}"

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        if not (found := _KEY.fullmatch(cell.strip().lower())):
            return None
        mark, size, rows, text, cells, veiled, spelled = found.groups()
        chance = float(spelled) if spelled else _unveiled(int(veiled, 16), int(text, 16))
        if not 0 < chance <= 1:
            return None
        sample = Sample(int(mark, 16), int(size), int(rows))
        return cls(sample, int(text, 16), int(cells, 16), chance)


def _veiled(chance: float, text: int) -> int:
    """The chance follows the score, so it is mixed with the text's digest, out of a reader's sight.

    Before that it is six digits and a two-digit exponent: 0.0375 is 37500002.
    """
    digits, exponent = f"{chance:.5e}".replace(".", "").split("e")
    return (int(digits) * 100 - int(exponent)) ^ (text % 16**8)


def _unveiled(veiled: int, text: int) -> float:
    digits, exponent = divmod(veiled ^ (text % 16**8), 100)
    return float(f"{digits}e-{exponent + 5}") if 10**5 <= digits < 10**6 else 0

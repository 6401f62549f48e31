"""Which of a table's classes mean PCL."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pcl_detect.core.errors import PclError
from pcl_detect.tables.flags import flag_of
from pcl_detect.tables.table import same_name

_MOST_NAMED = 10


def same_class(one: str, other: str) -> bool:
    """People who type a class into a spreadsheet do not always type it alike."""
    first, second = (unicodedata.normalize("NFKC", name).rstrip(".") for name in (one, other))
    return same_name(first, second)


@dataclass
class Classes:
    """One for all the tables of a run, as each need not hold every class."""

    # Those that mean PCL. Without any, labels are yes or no.
    positive: Sequence[str] = ()
    _met: set[str] = field(default_factory=set)
    _plain: Counter[str] = field(default_factory=Counter)

    def go_by_name(self, names: Iterable[str]) -> bool:
        """For one table. Verdicts of 0 and 1 can stand beside a table of named classes."""
        if any(each.isdigit() or flag_of(each) is not None for each in self.positive):
            return True
        return bool(self.positive) and any(flag_of(name) is None for name in names)

    def by_name(self, chosen: list[str]) -> int:
        met = {each for each in self.positive for name in chosen if same_class(name, each)}
        self._met |= met
        self._plain.update(() if met else chosen)
        return int(bool(met))

    def require_met(self) -> None:
        if unmet := [each for each in self.positive if each not in self._met]:
            others = f"The other classes are {self._plain_ones}" if self._plain else "Leave it out"
            raise PclError(f"No row has the class {unmet[0]!r} that --positive names. {others}.")

    @property
    def notes(self) -> list[str]:
        if not self._plain:
            return []
        advice = " --positive takes one for PCL, and --missing leaves one out."
        advice = advice if len(self._plain) > 1 else ""
        return [f"Classes taken for plain text: {self._plain_ones}.{advice}"]

    @property
    def _plain_ones(self) -> str:
        common, more = self._plain.most_common(_MOST_NAMED), len(self._plain) - _MOST_NAMED
        named = ", ".join(f"{name[:40]!r} ({count:,})" for name, count in common)
        return f"{named} and {more:,} more" if more > 0 else named

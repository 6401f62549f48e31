"""Held-out rows that training has in effect seen, and that flatter the scores."""

import pandas as pd

from pcl_detect.corpora.split import Parts


def leaks_of(parts: Parts) -> list[str]:
    """A sentence for each kind of leak into validation and dev."""
    found = []
    for name, rows, seen_in in (
        ("validation", parts.validation, "train"),
        ("dev", parts.dev, "train"),
        ("dev", parts.dev, "validation"),
    ):
        seen = getattr(parts, seen_in)
        copied = _is_among(rows["text"], seen["text"]) & rows["text"].ne("")
        # A table without groups has its texts for them, and copies are already counted.
        grouped = _is_among(rows["group"], seen["group"]) & ~copied
        for leaked, what in ((copied, "the same text as"), (grouped, "a group in common with")):
            if count := int(leaked.sum()):
                found.append(
                    f"{count:,} of the {len(rows):,} {name} rows have {what} a {seen_in} row, so "
                    f"the {name} scores may be too high."
                )
    return found


def _is_among(values: "pd.Series[str]", seen: "pd.Series[str]") -> "pd.Series[bool]":
    # For Arrow's strings, pandas converts each of `seen` on its own, which is ten times slower.
    return values.astype(object).isin(seen.to_numpy(object))

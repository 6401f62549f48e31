"""Held-out rows that training has in effect seen, and that flatter the scores."""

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
        copied = rows["text"].isin(seen["text"]) & rows["text"].ne("")
        # A table without groups has its texts for them, and copies are already counted.
        grouped = rows["group"].isin(seen["group"]) & ~copied
        for leaked, what in ((copied, "the same text as"), (grouped, "a group in common with")):
            if count := int(leaked.sum()):
                found.append(
                    f"{count:,} of the {len(rows):,} {name} rows have {what} a {seen_in} row, so "
                    f"the {name} scores may be too high."
                )
    return found

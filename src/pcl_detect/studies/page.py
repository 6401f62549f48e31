"""A study's page, rendered from its results."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from pcl_detect.files import whole


def render_page(template: Path, **context: Any) -> str:
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "score": _score,
        "signed": _signed,
        "listed": _listed,
        "spread": _spread,
    }
    return environment.from_string(template.read_text("utf-8")).render(context)


def write_page(path: Path, text: str) -> None:
    with whole(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def _score(value: float, decimals: int = 3) -> str:
    return "" if pd.isna(value) else f"{value:.{decimals}f}"


def _spread(row: dict[str, float], measure: str) -> str:
    """A measure with its interval."""
    low, high = (_score(row[f"{measure}_{end}"], 2) for end in ("low", "high"))
    return f"{_score(row[measure])} ({low}\N{EN DASH}{high})"


def _signed(value: float) -> str:
    return "" if pd.isna(value) else f"{value:+.3f}"


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last

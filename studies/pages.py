"""Rendering a study's page from its template, `page.md.jinja`."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pcl_detect.core.files import whole

# What a template may name: every figure on a page is worked out before it gets there.
Findings = dict[str, Any]


def render_page(study_folder: Path, findings: Findings) -> str:
    templates = Environment(
        loader=FileSystemLoader(study_folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["score"] = _score
    templates.filters["with_interval"] = _with_interval
    return templates.get_template("page.md.jinja").render(findings)


def write_page(page: Path, study_folder: Path, findings: Findings) -> None:
    with whole(page) as draft:
        draft.write_bytes(render_page(study_folder, findings).encode())


def _score(value: float | None, form: str = ".3f", missing: str = "") -> str:
    return missing if pd.isna(value) else format(value, form)


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{value:.3f} ({low:.2f}\N{EN DASH}{high:.2f})"

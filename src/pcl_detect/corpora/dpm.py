"""Reads Don't Patronize Me! (Pérez-Almendros, Espinosa-Anke and Schockaert, 2020)."""

import csv
import io
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.labels import CATEGORIES, PCL
from pcl_detect.corpora.schema import build_corpus

PARAGRAPHS = "dontpatronizeme_pcl.tsv"
SPANS = "dontpatronizeme_categories.tsv"
SPLITS = {"train": "train_semeval_parids-labels.csv", "dev": "dev_semeval_parids-labels.csv"}
LOWEST_PCL_GRADE = 2

_DISCLAIMER = re.compile(r"\A-+ DISCLAIMER -+\n.*?\n-+\n+", re.DOTALL)
# Some copies of the two TSV files name their columns. A real row starts with its number.
_HEADER = re.compile(r"\A[^\d\n\t][^\n\t]*\t[^\n]*\n")


def without_disclaimer(content: bytes) -> str:
    """A file's rows, alike for copies that differ in disclaimer, header, line ends or BOM."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    return _HEADER.sub("", _DISCLAIMER.sub("", text).lstrip("\n")).strip("\n")


def read_dpm(folder: Path) -> pd.DataFrame:
    """The labelled paragraphs, in the order of the split files, as the official scorer wants."""
    try:
        return build_corpus(_paragraphs(folder))
    except (ValueError, csv.Error) as error:
        raise PclError(
            f"The corpus in {folder} has a grade, offset or list of flags that cannot be read "
            f"({first_line(error)})."
        ) from error


def _paragraphs(folder: Path) -> list[dict[str, Any]]:
    paragraphs = {row[0]: row for row in _rows(folder / PARAGRAPHS, "\t", width=6)}
    spans = defaultdict(list)
    for row in _rows(folder / SPANS, "\t", width=10):
        paragraph_id, _, text, _, _, start, end, phrase, category, _ = row
        spans[paragraph_id].append(_span(text, int(start), int(end), phrase, category))

    rows = []
    for split, name in SPLITS.items():
        for paragraph_id, flags in _rows(folder / name, ",", width=2)[1:]:
            if paragraph_id not in paragraphs:
                raise PclError(f"{name} lists paragraph {paragraph_id}, which {PARAGRAPHS} lacks.")
            _, article, keyword, country, text, grade = paragraphs[paragraph_id]
            rows.append(
                {
                    "id": paragraph_id,
                    "text": text,
                    "context": keyword,
                    "group": article,
                    "country": country,
                    "split": split,
                    "grade": int(grade),
                    "spans": spans[paragraph_id],
                    PCL: int(int(grade) >= LOWEST_PCL_GRADE),
                    **dict(zip(CATEGORIES, json.loads(flags), strict=True)),
                }
            )
    return rows


def _rows(path: Path, separator: str, width: int) -> list[list[str]]:
    # The TSV files use CSV quoting: splitting on tabs leaves stray quotes and shifts the spans.
    lines = io.StringIO(without_disclaimer(path.read_bytes()))
    rows = [row for row in csv.reader(lines, delimiter=separator) if any(row)]
    for number, row in enumerate(rows, start=1):
        if len(row) != width:
            raise PclError(f"{path}: row {number} has {len(row)} columns instead of {width}.")
    return rows


def _span(text: str, start: int, end: int, phrase: str, category: str) -> dict[str, Any]:
    # Most recorded ends lie one character past the phrase, and a few starts are off as well.
    places = [found.start() for found in re.finditer(re.escape(phrase), text)]
    if places:
        start = min(places, key=lambda place: abs(place - start))
        end = start + len(phrase)
    label = category.lower().replace("metaphors", "metaphor")
    return {"start": start, "end": min(end, len(text)), "label": label}

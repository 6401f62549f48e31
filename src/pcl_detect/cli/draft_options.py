"""Options that `pcl check` and `pcl explain` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Option


class Skippable(StrEnum):
    HEADINGS = "headings"
    QUOTES = "quotes"


def kinds_of(skip: list[Skippable] | None) -> list[Literal["heading", "quote"]]:
    return ["heading" if each is Skippable.HEADINGS else "quote" for each in skip or ()]


VerdictsFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="A table of text,label. Paragraphs labelled 0 are not reported."),
]
Accept = Annotated[
    bool, Option("--accept", help="Add the present findings to the --verdicts file, labelled 0.")
]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Leave out paths, as in .gitignore. May be repeated."),
]
Skip = Annotated[
    list[Skippable] | None,
    Option(case_sensitive=False, help="Leave out headings, or quotations. May be repeated."),
]

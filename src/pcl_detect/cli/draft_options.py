"""Options that `pcl check` and `pcl explain` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Option


class Skippable(StrEnum):
    HEADINGS = "headings"
    QUOTES = "quotes"

    @property
    def kind(self) -> Literal["heading", "quote"]:
        return "heading" if self is Skippable.HEADINGS else "quote"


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
    Option(case_sensitive=False, help="Leave out headings, or block quotes. May be repeated."),
]

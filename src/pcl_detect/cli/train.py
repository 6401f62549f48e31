from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from pcl_detect.cli.app import app
from pcl_detect.cli.options import DEFAULT_MODEL, Device
from pcl_detect.cli.table_options import TableOptions, with_table_options

_TRY = "--try"


class _TakingSeveralDrafts(TyperCommand):
    """An option takes one value, and the rest of `--try drafts/*.md` would pass for labels."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            follows_a_draft = spelled[-2:-1] == [_TRY] and not argument.startswith("-")
            spelled += [_TRY, argument] if follows_a_draft else [argument]
        return super().parse_args(ctx, spelled)


@app.command(cls=_TakingSeveralDrafts)
@with_table_options
def train(
    labels: Annotated[
        list[Path],
        Argument(
            metavar="LABELS...",
            help="Tables of text and label, where 1 is PCL and 0 is not, or exports of doccano, "
            "Prodigy, Argilla or Label Studio.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    parent: Annotated[
        str, Option("--from", metavar="DETECTOR", help="The detector to correct.")
    ] = DEFAULT_MODEL,
    try_on: Annotated[
        list[Path] | None,
        Option(_TRY, metavar="PATH...", help="Unlabelled drafts, to show what changes in them."),
    ] = None,
    positive: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The class that means PCL. May be repeated."),
    ] = None,
    fair_sample: Annotated[
        bool,
        Option("--fair-sample", help="The rows were picked at random, so may set the threshold."),
    ] = False,
    text_column: Annotated[str, Option(metavar="NAME", help="In any letter case.")] = "text",
    label_column: Annotated[str, Option(metavar="NAME", help="In any letter case.")] = "label",
    group: Annotated[
        str | None,
        Option(metavar="NAME", help="A column, such as the article, whose rows stay together."),
    ] = None,
    device: Device = "auto",
    *,
    reading: TableOptions,
) -> None:
    """Teach a detector with your own labels."""
    from pcl_detect import train_detector
    from pcl_detect.documents.drafts import Drafts

    report = train_detector(
        list(map(reading.source, labels)),
        output,
        parent=parent,
        text_column=text_column,
        label_column=label_column,
        group=group,
        positive=positive or (),
        fair_sample=fair_sample,
        try_on=Drafts(try_on or (), reading.encoding),
        device=device,
    )
    print(report)

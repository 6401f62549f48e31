"""The picture of each group's share and interval."""

from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.prevalence.estimate import CONFIDENCE
from pcl_detect.prevalence.shares import CORRECTED, TOO_FEW

PLOT_FORMATS = ("png", "svg", "pdf")
MOST_PLOTTED = 200


def plot_shares(path: Path, kind: str, names: list[str], shares: pd.DataFrame) -> None:
    # Only --plot needs Matplotlib, which the light install lacks.
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    canvas = Figure((8, 1.9 + 0.32 * len(names)), dpi=150, layout="constrained")
    axes = canvas.add_subplot(axisbelow=True)
    kinds = {CORRECTED: ("C0", f"Share and {CONFIDENCE:.0%} interval"), TOO_FEW: ("C1", TOO_FEW)}
    for status, (colour, meaning) in kinds.items():
        if len(part := shares[shares["status"] == status]):
            reach = [part["share"] - part["low"], part["high"] - part["share"]]
            style: dict[str, Any] = {"fmt": "o", "capsize": 3, "color": colour}
            axes.errorbar(
                part["share"], part.index, xerr=reach, label=meaning.capitalize(), **style
            )
    axes.plot(shares["flag_rate"], shares.index, "x", color="dimgrey", label="Flagged, uncorrected")
    for line in axes.lines:
        line.set_clip_on(False)

    corrected = shares["labelled"].any()
    ticks = [
        (name if len(name) <= 40 else f"{name[:24]}…{name[-15:]}")
        + (f" ({count:,} labelled)" if corrected else "")
        for name, count in zip(names, shares["labelled"], strict=True)
    ]
    axes.set_yticks(shares.index, ticks, parse_math=False)
    axes.set(xlim=(0, min(axes.get_xlim()[1], 1)), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel("Share of rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.3)
    canvas.suptitle(
        "Patronizing and condescending language"
        if corrected
        else "Rows flagged by the detector: uncorrected, and not the share of PCL"
    )
    canvas.legend(loc="outside lower center", ncols=3, frameon=False)
    canvas.savefig(path, format=kind)

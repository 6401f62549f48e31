"""What teaching achieved, as figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pcl_detect.core.errors import printable
from pcl_detect.core.text_tables import plain_table
from pcl_detect.teaching.figures import Figures, Flagged
from pcl_detect.teaching.strength import UNCORRECTED
from pcl_detect.teaching.trial import ChangedText, Trial

_TITLES = {
    "roc_auc": "ROC AUC",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "flagged": "Share flagged",
}
_EXAMPLES = 5
_EXAMPLE_WIDTH = 200


@dataclass(frozen=True)
class TrainingReport:
    folder: Path
    parent: str
    rows: int
    positives: int
    # The held-out ROC AUC with each strength of correction, and the strength that was kept.
    methods: dict[str, float]
    chosen: str
    fair_sample: bool
    threshold: float
    # Only `roc_auc`, unless the labels are a fair sample.
    before: Figures
    after: Figures
    flagging_everything: Figures
    # Each before and after.
    labels: tuple[Flagged, Flagged]
    probes: tuple[Flagged, Flagged]
    trial: Trial | None
    # On rows that were left out or treated apart.
    notes: list[str]
    cautions: list[str]

    def __str__(self) -> str:
        counts = f"{self.rows:,} labels, {self.positives:,} of them PCL"
        parts = [
            [f"Taught {printable(self.parent)} with {counts}.", *map(printable, self.notes)],
            [self._on_correction(), self._on_threshold()],
            self._on_labels(),
            ["On the probes, which are model-written and teach nothing:", _counts(*self.probes)],
            _on_drafts(self.trial) if self.trial else [],
            *([f"Caution: {caution}"] for caution in self.cautions),
            [f"Wrote {printable(str(self.folder))}. Use it with --model."],
        ]
        return "\n\n".join(filter(None, map("\n".join, parts)))

    def _on_correction(self) -> str:
        if self.chosen == UNCORRECTED:
            return (
                "No correction did clearly better on held-out rows, so the scores are unchanged. "
                "More labels may show one."
            )
        return f"A {self.chosen} correction did best on held-out rows, and was kept."

    def _on_threshold(self) -> str:
        if self.fair_sample:
            return (
                "The labels are taken for a fair sample of your text, and set the threshold to "
                f"{self.threshold:.2f}."
            )
        return (
            f"The labels are not taken for a fair sample, so the threshold stays at "
            f"{self.threshold:.2f}, and no share or precision is claimed. If you picked the rows "
            "at random, give --fair-sample."
        )

    def _on_labels(self) -> Iterator[str]:
        yield "On your labels, each held out in turn:"
        if self.fair_sample:
            rows = {
                "Before": self.before,
                "After": self.after,
                "Flagging everything": self.flagging_everything,
            }
            body = [[name, *(str(each[key]) for key in _TITLES)] for name, each in rows.items()]
            yield plain_table([["", *_TITLES.values()], *body])
        else:
            yield _counts(*self.labels, [str(self.before["roc_auc"]), str(self.after["roc_auc"])])
        yield (
            "Brackets are 95% intervals. These rows also made the choices above, so After may be "
            "a little high."
        )


def _counts(before: Flagged, after: Flagged, roc_aucs: list[str] | None = None) -> str:
    both = {"Before": before, "After": after}
    ranking = roc_aucs or [f"{each.roc_auc:.2f}" for each in both.values()]
    body = [
        [name, auc, f"{x.pcl_flagged:,} of {x.pcl:,}", f"{x.plain_flagged:,} of {x.plain:,}"]
        for (name, x), auc in zip(both.items(), ranking, strict=True)
    ]
    return plain_table([["", "ROC AUC", "PCL flagged", "Plain flagged"], *body])


def _on_drafts(trial: Trial) -> Iterator[str]:
    before, after = (
        f"{count:,} ({count / trial.paragraphs:.0%})"
        for count in (trial.flagged_before, trial.flagged_after)
    )
    yield f"Paragraphs of your drafts: {trial.paragraphs:,}."
    yield f"Flagged before: {before}. Flagged now: {after}."
    yield from map(printable, trial.notes)
    yield from _examples("Newly flagged", trial.newly_flagged)
    yield from _examples("No longer flagged", trial.no_longer_flagged)


def _examples(title: str, changes: list[ChangedText]) -> Iterator[str]:
    if changes:
        shown = f", of which these {_EXAMPLES} moved most" * (len(changes) > _EXAMPLES)
        yield f"{title}: {len(changes):,}{shown}."
    for where, text, before, after in changes[:_EXAMPLES]:
        short = text if len(text) <= _EXAMPLE_WIDTH else f"{text[:_EXAMPLE_WIDTH]}..."
        yield printable(f"  {where} ({before:.2f} to {after:.2f}): {short}")

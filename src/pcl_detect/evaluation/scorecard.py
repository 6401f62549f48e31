"""A model's scores on labelled rows: a few headline figures, and the details behind them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.core.labels import PCL, score_column, untuned_column
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.bootstrap import DECIMALS, interval, resampled
from pcl_detect.evaluation.catalogue import MEASURES, WITH_INTERVALS, bind_measure, headline_names
from pcl_detect.evaluation.measures import Counts, Flags
from pcl_detect.models.calibration import Calibration, Scores, counts_of, decide

# A measure of fixed labels and answers, as a function of how often each row counts.
Measure = Callable[[Counts], Counts]
FLAGGING_EVERYTHING = "f1_flagging_everything"


@dataclass(frozen=True)
class Scorecard:
    rows: pd.DataFrame
    logits: Scores
    calibrations: dict[str, Calibration]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return decide(self.logits, self.calibrations).set_axis(self.rows.index)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The predictions, and beside them each label's decision before calibration."""
        columns = list(map(untuned_column, self.calibrations))
        untuned = pd.DataFrame(self.logits > 0, self.rows.index, columns)
        return pd.concat([self.predictions, untuned], axis=1)

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.rows)

    @property
    def categories(self) -> list[str]:
        return [label for label in self.calibrations if label != PCL]

    @property
    def sections(self) -> dict[str, list[str]]:
        """The labels of each subtask that it scores."""
        sections = {PCL: [PCL] if PCL in self.calibrations else [], "categories": self.categories}
        return {name: labels for name, labels in sections.items() if labels}

    def label_measures(
        self, label: str, names: Iterable[str] = WITH_INTERVALS[PCL]
    ) -> dict[str, Measure]:
        return {name: bind_measure(name, self.rows, self.answers, [label]) for name in names}

    def section_measures(self, section: str, names: Iterable[str]) -> dict[str, Measure]:
        labels = self.sections[section]
        return {name: bind_measure(name, self.rows, self.answers, labels) for name in names}

    def reported_measures(self) -> dict[str, dict[str, Measure]]:
        """Return, by section, the measures that are reported with an interval."""
        return {name: self.section_measures(name, WITH_INTERVALS[name]) for name in self.sections}

    def trivial(self, label: str) -> dict[str, Measure]:
        """Return the measures of two rules that never read the text."""
        gold = self.rows[label].to_numpy(bool)
        everything, commoner = np.ones_like(gold), np.full_like(gold, gold.mean() > 0.5)
        return {
            FLAGGING_EVERYTHING: partial(measures.f1, gold, everything),
            "accuracy_of_commoner_class": partial(MEASURES["accuracy"].function, gold, commoner),
        }

    def values(self, section: dict[str, Measure], only: Flags | None = None) -> dict[str, float]:
        counts = self.counts if only is None else self.counts * only
        return {name: round(float(measure(counts)), DECIMALS) for name, measure in section.items()}

    def interval(self, measure: Measure) -> list[float]:
        return self.intervals({"": measure})[""]

    def intervals(self, section: Mapping[str, Measure]) -> dict[str, list[float]]:
        """Return each measure's 95% interval, from one pass over the resamples."""

        def on_resamples(drawn: Counts) -> Counts:
            counts = drawn * self.counts
            return np.stack([measure(counts) for measure in section.values()], axis=-1)

        draws = resampled(on_resamples, self.rows["group"])
        return dict(zip(section, map(interval, draws.T), strict=True))

    def by_threshold(self, thresholds: Iterable[float]) -> dict[float, dict[str, float]]:
        """Return the precision, recall and F1 that PCL would have at each threshold."""
        gold, scores = self.rows[PCL].to_numpy(bool), self.predictions[score_column(PCL)].to_numpy()
        return {
            threshold: self.values(
                {
                    name: partial(MEASURES[name].function, gold, scores >= threshold)
                    for name in ("precision", "recall", "f1")
                }
            )
            | {"flagged": int((scores >= threshold).sum())}
            for threshold in thresholds
        }

    def by_keyword(self, keywords: Sequence[str]) -> dict[str, dict[str, float]]:
        return {name: self._slice(self.rows["context"] == name) for name in keywords}

    def details(self, keywords: Sequence[str]) -> dict[str, Any]:
        """Return the intervals, and the scores by label, keyword and country.

        `keywords` are the contexts that may be named. Any other context is corpus text.
        """
        countries = sorted(set(self.rows["country"]) - {""})
        labels = {label: self._label_details(label) for label in self.calibrations}
        f1_by_label = {label: self.label_measures(label, ["f1"])["f1"] for label in labels}
        for label, ends in self.intervals(f1_by_label).items():
            labels[label]["f1_interval"] = ends
        return {
            "rows": len(self.rows),
            "intervals": {
                name: self.intervals(section) for name, section in self.reported_measures().items()
            },
            "labels": labels,
            "keywords": self._keyword_details(keywords),
            "countries": {name: self._slice(self.rows["country"] == name) for name in countries},
        }

    def _keyword_details(self, keywords: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Return `by_keyword`, with the interval of each F1, as a keyword has few positives."""
        section = next(iter(self.sections))
        name = "f1" if section == PCL else "macro_f1"

        def within(keyword: str) -> Measure:
            own = np.flatnonzero(self.rows["context"].eq(keyword))
            labels = self.sections[section]
            f1 = bind_measure(name, self.rows.iloc[own], self.answers.iloc[own], labels)
            return lambda counts: f1(counts.take(own, axis=-1))

        intervals = self.intervals({word: within(word) for word in keywords}) if keywords else {}
        return {
            word: scores | {f"{name}_interval": intervals[word]}
            for word, scores in self.by_keyword(keywords).items()
        }

    def _label_details(self, label: str) -> dict[str, Any]:
        gold, flagged = (table[label].to_numpy(bool) for table in (self.rows, self.predictions))
        section = self.label_measures(label, MEASURES) | self.trivial(label)
        details: dict[str, Any] = self.values(section)
        if label != PCL:
            on_pcl_rows = self.values(section, only=self.rows[PCL].to_numpy(bool))
            details["f1_on_pcl_rows"] = on_pcl_rows["f1"]
            details[f"{FLAGGING_EVERYTHING}_on_pcl_rows"] = on_pcl_rows[FLAGGING_EVERYTHING]
        return details | {
            "threshold": round(self.calibrations[label].threshold, DECIMALS),
            # The rows are gold 0 and 1, and the columns predicted 0 and 1.
            "confusion": np.bincount(2 * gold + flagged, minlength=4).reshape(2, 2).tolist(),
        }

    def _slice(self, chosen: "pd.Series[bool]") -> dict[str, float]:
        only, is_pcl = chosen.to_numpy(), self.rows[PCL].to_numpy(bool)
        figures: dict[str, float] = {"rows": int(only.sum()), "positives": int(is_pcl[only].sum())}
        for section in self.reported_measures().values():
            figures |= self.values(section, only)
        if PCL in self.calibrations:
            alarms = partial(measures.recall, ~is_pcl, self.predictions[PCL].to_numpy(bool))
            figures |= self.values({"false_positive_rate": alarms}, only)
        return figures


def headline_of(cards: Sequence[Scorecard]) -> dict[str, dict[str, float]]:
    """Return the headline of one set of rows, whose scorecards each cover a subtask or both."""
    by_section = {section: card for card in cards for section in card.sections}
    return {
        section: by_section[section].values(by_section[section].section_measures(section, names))
        for section, names in headline_names(by_section).items()
    }


def figures_of(cards: Sequence[Scorecard]) -> dict[str, dict[str, float]]:
    """Return, by section, the values of the measures that have an interval in the details."""
    return {
        name: card.values(section)
        for card in cards
        for name, section in card.reported_measures().items()
    }


def details_of(cards: Sequence[Scorecard], keywords: Sequence[str]) -> dict[str, Any]:
    """Return the details of one set of rows. Its keywords and countries are the first card's."""
    details = cards[0].details(keywords)
    for card in cards[1:]:
        more = card.details([])
        details |= {key: details[key] | more[key] for key in ("intervals", "labels")}
    return details

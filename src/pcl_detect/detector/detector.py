"""A trained detector, pointed at anyone's text."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import PCL
from pcl_detect.core.limits import LONGEST_TEXT
from pcl_detect.core.text import Span, normalise, origins
from pcl_detect.detector.clauses import TokenScores
from pcl_detect.detector.committee import CommitteeScorer, Marker, Reader
from pcl_detect.detector.folder import Manifest, load_manifest, load_scorer
from pcl_detect.detector.names import locate, name_of
from pcl_detect.features.keywords import KeywordFinder
from pcl_detect.models.calibration import Calibration, Scores, decide
from pcl_detect.models.job import Scorer
from pcl_detect.models.marks import Marks
from pcl_detect.models.phrase_scorer import PhraseScorer
from pcl_detect.models.phrases.reading import Reading

Texts = str | Iterable[str | None]


class Evidence(NamedTuple):
    """Where in a text its score comes from."""

    tokens: TokenScores
    # (start, end, score) of each window, for a detector that scores in windows.
    windows: list[tuple[int, int, float]]


class Detector:
    """`Detector.load("starter").predict(["Some paragraph."])`"""

    def __init__(self, manifest: Manifest, scorer: Scorer, name: str = "detector") -> None:
        self.manifest = manifest
        # What results call it.
        self.name = name
        self._scorer = scorer
        self._finder = KeywordFinder(manifest.keywords)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], device: str = "auto") -> Self:
        """`folder` may also be a detector's name, such as `starter`."""
        manifest = load_manifest(found := locate(Path(folder)))
        return cls(manifest, load_scorer(found, manifest, device), name_of(Path(folder)))

    @property
    def digest(self) -> str:
        """Changes with its weights, thresholds or keywords, and not with its name or card."""
        return self.manifest.digest

    @property
    def blinded_by_long_text(self) -> bool:
        """Whether it scores a paragraph as a whole, so that plain sentences can hide a finding."""
        scorer = self._scorer
        parts = scorer.members if isinstance(scorer, CommitteeScorer) else [scorer]
        return not all(isinstance(part, PhraseScorer) for part in parts)

    @property
    def labels(self) -> list[str]:
        return list(self.manifest.labels)

    @property
    def deciding_labels(self) -> list[str]:
        """The labels that flag a text: `pcl`, or every category if only those were trained."""
        return [PCL] if PCL in self.labels else self.labels

    def predict(
        self,
        texts: Texts,
        keywords: Texts | None = None,
        *,
        find_keywords: bool = True,
        threshold: float | None = None,
    ) -> pd.DataFrame:
        """A row per text, with `<label>` (0 or 1) and `<label>_score`; both missing for no text.

        A text with no keyword gets the first one that it mentions, unless `find_keywords` is
        off. A Series of texts lends the result its index. `threshold` replaces the tuned threshold
        of the `deciding_labels`: a lower one flags more.
        """
        calibrations = self._calibrations(threshold)
        given = _strings(texts)
        present, paragraphs, contexts = self._prepared(given, keywords, find_keywords)
        logits = np.empty((0, len(self.labels)))
        if present:
            logits = self._scorer.logits(paragraphs, contexts)
        return self._answers(logits, calibrations, present, texts, len(given))

    def examine(
        self,
        texts: Sequence[str],
        keywords: Sequence[str] | None = None,
        *,
        find_keywords: bool = True,
        threshold: float | None = None,
    ) -> tuple[pd.DataFrame, Callable[[list[int]], list[Evidence]]]:
        """What `predict` gives, and a function that gives the evidence for some of the rows.

        A phrase head has it from the same pass. Any other detector reads those rows again.
        """
        calibrations, given = self._calibrations(threshold), _strings(texts)
        present, paragraphs, contexts = self._prepared(given, keywords, find_keywords)
        scorer, number_of = self._scorer, {row: number for number, row in enumerate(present)}
        reading = None
        if present and isinstance(scorer, Reader):
            reading = scorer.read(paragraphs, contexts)
        logits = reading.logits if reading else np.empty((0, len(self.labels)))
        if present and not reading:
            logits = scorer.logits(paragraphs, contexts)

        def evidence(rows: list[int]) -> list[Evidence]:
            numbers = [number_of[row] for row in rows]
            if reading:
                return [self._evidence(reading, n, given[present[n]]) for n in numbers]
            again = [given[row] for row in rows], [contexts[number] for number in numbers]
            return [Evidence(tokens, []) for tokens in self._second_pass(*again)]

        return self._answers(logits, calibrations, present, given, len(given)), evidence

    def highlight(
        self, texts: Texts, keywords: Texts | None = None, *, find_keywords: bool = True
    ) -> list[list[Span]]:
        """For each text, the (start, end) of the phrases that would make it patronizing.

        This says where, not whether: it is meant for texts that `predict` flags.
        """
        given = _strings(texts)
        present, paragraphs, contexts = self._prepared(given, keywords, find_keywords)
        found = self._scorer.highlights(paragraphs, contexts) if present else []
        spans: list[list[Span]] = [[] for _ in given]
        for row, normalised_spans in zip(present, found, strict=True):
            source = origins(given[row])
            spans[row] = _merged(
                (source[start], source[end - 1] + 1) for start, end in normalised_spans
            )
        return spans

    def token_scores(
        self, texts: Texts, keywords: Texts | None = None, *, find_keywords: bool = True
    ) -> list[TokenScores | None]:
        """For each text, what `highlight` is made from. None for a detector with no highlighter."""
        given = _strings(texts)
        present, paragraphs, contexts = self._prepared(given, keywords, find_keywords)
        found: list[TokenScores | None] = [None] * len(given)
        scorer = self._scorer
        if present and isinstance(scorer, Marker) and (marks := scorer.marks(paragraphs, contexts)):
            for number, row in enumerate(present):
                found[row] = _token_scores(marks, number, np.array(origins(given[row])))
        return found

    def _answers(
        self,
        logits: Scores,
        calibrations: dict[str, Calibration],
        present: list[int],
        texts: Texts,
        count: int,
    ) -> pd.DataFrame:
        scored = decide(logits, calibrations).astype(dict.fromkeys(self.labels, "Int8"))
        every_row = scored.set_axis(present).reindex(range(count))
        return every_row.set_axis(texts.index) if isinstance(texts, pd.Series) else every_row

    def _evidence(self, reading: Reading, number: int, text: str) -> Evidence:
        source, fit = np.array(origins(text)), self.manifest.labels[self.labels[0]]
        offsets, shortfalls = reading.windows.of_row(number)
        scores = expit(fit.slope * (reading.logits[number, 0] - shortfalls) + fit.intercept)
        windows = [
            (int(source[start]), int(source[end - 1]) + 1, float(score))
            for (start, end), score in zip(offsets, scores, strict=True)
        ]
        return Evidence(_token_scores(reading.marks, number, source), windows)

    def _second_pass(self, texts: list[str], keywords: list[str]) -> list[TokenScores]:
        """Without a token head, each highlighted character scores 1 and every other 0."""
        found = self.token_scores(texts, keywords, find_keywords=False)
        if all(found):
            return [scores for scores in found if scores]
        highlights = self.highlight(texts, keywords, find_keywords=False)
        return [
            TokenScores(np.array([(0, len(text)), *spans]), np.array([0.0] + [1.0] * len(spans)))
            for text, spans in zip(texts, highlights, strict=True)
        ]

    def _calibrations(self, threshold: float | None) -> dict[str, Calibration]:
        tuned = self.manifest.labels
        if threshold is None:
            return tuned
        if not 0 <= threshold <= 1:
            raise PclError(f"The threshold must be between 0 and 1, not {threshold}.")
        change = {"threshold": threshold}
        return tuned | {
            name: tuned[name].model_copy(update=change) for name in self.deciding_labels
        }

    def _prepared(
        self, texts: list[str], keywords: Texts | None, find_keywords: bool
    ) -> tuple[list[int], list[str], list[str]]:
        """The rows that have text, with their normalised text and keyword."""
        if keywords is None or isinstance(keywords, str):
            keywords = [keywords] * len(texts)
        if len(given := _strings(keywords)) != len(texts):
            raise PclError(f"There are {len(texts)} texts but {len(given)} keywords.")
        present, paragraphs, contexts = [], [], []
        for row, (text, keyword) in enumerate(zip(texts, given, strict=True)):
            if paragraph := normalise(text):
                context = keyword and self._finder.spelled_as_trained(normalise(keyword))
                present.append(row)
                paragraphs.append(paragraph)
                contexts.append(context or (self._finder.find(paragraph) if find_keywords else ""))
        return present, paragraphs, contexts


def _token_scores(marks: Marks, number: int, source: NDArray[np.int64]) -> TokenScores:
    """`source` leads from each character of the normalised text to the text as it was given."""
    offsets, by_label = marks.of_row(number)
    as_given = np.stack([source[offsets[:, 0]], source[offsets[:, 1] - 1] + 1], axis=1)
    return TokenScores.of(as_given, by_label)


def _strings(texts: Texts) -> list[str]:
    if isinstance(texts, pd.DataFrame):
        raise PclError("Pass one column of the DataFrame, such as table['text'].")
    strings = []
    for number, text in enumerate([texts] if isinstance(texts, str) else texts, start=1):
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise PclError(f"Text {number} is of type {type(text).__name__}, not a string.")
        strings.append(text if isinstance(text, str) else "")
        if len(strings[-1]) > LONGEST_TEXT:
            raise PclError(
                f"Text {number} is longer than the limit of {LONGEST_TEXT:,} characters."
            )
    return strings


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged

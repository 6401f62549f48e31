"""The phrase detector, with a token head that knows where its phrases are."""

import re

import numpy as np

from pcl_detect.core.labels import CATEGORIES, LABELS
from pcl_detect.detector.clauses import TokenScores
from support.detectors import PHRASES, phrase_detector


def _phrases_in(text):
    for phrase, (category, _) in PHRASES.items():
        for found in re.finditer(phrase, text, re.IGNORECASE):
            yield found.span(), category


def _token_scores(text, with_categories):
    """As with a trained head, a phrase raises the scores as far as the punctuation around it."""
    words = [word.span() for word in re.finditer(r"\w+", text)]
    pcl, categories = np.full(len(words), 0.05), np.zeros((len(words), len(CATEGORIES)))
    for (start, end), category in _phrases_in(text):
        for token, (left, right) in enumerate(words):
            if not re.search("[,.]", text[right:start] + text[end:left]):
                pcl[token] = 0.9 - 0.01 * CATEGORIES[::-1].index(category)
                categories[token, CATEGORIES.index(category)] = 1
    return TokenScores(np.array(words), pcl, categories if with_categories else None)


def marking_detector(labels=LABELS, knows="categories"):
    """It `knows` each token's "categories", only the "tokens", only "terms", or "nothing"."""
    detector = phrase_detector(labels)
    detector.token_scores = lambda texts, *_, **__: [
        _token_scores(text, knows == "categories") if knows in ("categories", "tokens") else None
        for text in texts
    ]
    detector.highlight = lambda texts, *_, **__: [
        [span for span, _ in _phrases_in(text) if knows == "terms"] for text in texts
    ]
    return detector


def load_instead(monkeypatch, detector):
    """Commands then get `detector`, whatever --model names."""
    monkeypatch.setattr(type(detector), "load", lambda *_: detector)
    return detector

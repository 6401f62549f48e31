"""Dev scores of the trained `roberta` on text as users have it. Reported, never tuned on."""

import csv
import html
import io
import re

import numpy as np
import pandas as pd
from nltk.tokenize.treebank import TreebankWordDetokenizer

from benchmarks.common import Results
from pcl_detect import Detector
from pcl_detect.core.labels import PCL, score_column
from pcl_detect.corpora import dpm
from pcl_detect.evaluation import measures
from stages.common import CORPUS, MODELS, RAW


def as_typed(tokenised: str) -> str:
    """NLTK's detokenizer and a word processor's quotes: independent of our own normalising."""
    text = re.sub(r'"([^"]*)"', r"`` \1 ''", html.unescape(tokenised).replace("<h>", ""))
    text = re.sub(r" \.(?= )", ".", TreebankWordDetokenizer().detokenize(text.split()))
    text = re.sub(r'"([^"]*)"', "\u201c\\1\u201d", text)
    return text.replace("'", "\u2019").replace("--", "\u2014")


def measure() -> Results:
    dev = pd.read_parquet(CORPUS).query("split == 'dev'")
    lines = io.StringIO(dpm.without_disclaimer((RAW / dpm.PARAGRAPHS).read_bytes()))
    raw = {row[0]: row[4] for row in csv.reader(lines, delimiter="\t")}
    texts = dev["id"].map(raw).map(as_typed)
    detector = Detector.load(MODELS / "roberta")
    gold, ones = dev[PCL].to_numpy(bool), np.ones(len(dev))
    results = {}
    for name, find in (("keyword_found", True), ("no_keyword", False)):
        answers = detector.predict(texts, find_keywords=find).fillna(0)
        flagged, scores = answers[PCL].to_numpy(bool), answers[score_column(PCL)].to_numpy()
        results[name] = {
            "f1": round(float(measures.f1(gold, flagged, ones)), 4),
            "average_precision": round(float(measures.average_precision(gold, scores, ones)), 4),
        }
    return {"typed_text": results}

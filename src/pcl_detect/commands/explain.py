"""`pcl explain`"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from tqdm import tqdm

from pcl_detect.commands.output import output_file
from pcl_detect.commands.texts import Chunk, TextInput
from pcl_detect.detector import Detector
from pcl_detect.errors import PclError
from pcl_detect.labels import CATEGORIES, PCL, score_column
from pcl_detect.limits import MOST_EXPLAINED
from pcl_detect.tables.read import open_table
from pcl_detect.text import Span

PLAIN_WORDS = dict(
    zip(
        CATEGORIES,
        (
            ("Speaks from above", "casts the writer or a helper as the one who gives or rescues"),
            ("Quick fix", "offers a small kind act as the answer to a deep problem"),
            ("Takes things for granted", "treats a stereotype or an unsupported claim as fact"),
            ("Speaks for them", "acts as the group's voice, or tells it what to do"),
            ("Figurative softening", "wraps hardship in imagery or euphemism"),
            ("Invites pity", "dwells on suffering in order to move the reader"),
            ("Romanticises hardship", "suggests that having less makes people better or happier"),
        ),
        strict=True,
    )
)


@dataclass(frozen=True)
class Paragraph:
    number: int
    score: float
    flagged: bool
    categories: list[str]
    # The whole text in order; every second piece is highlighted.
    pieces: list[str]


def explain(given: TextInput, model: Path, output: Path, device: str = "auto") -> None:
    total = given.count_rows(stop_after=MOST_EXPLAINED)
    _check_size(given, total or 0)
    with output_file(output, given.source.path) as draft:
        detector = Detector.load(model, device)
        paragraphs: list[Paragraph] = []
        with (
            open_table(given.source, given.text_column) as table,
            tqdm(desc="Explaining", total=total, unit="row", delay=1) as progress,
        ):
            rows = 0
            for chunk in given.chunks(table, detector.manifest.kind):
                _check_size(given, rows + len(chunk.rows))
                paragraphs += _explained(detector, chunk, rows + 1, given.find_keywords)
                rows += len(chunk.rows)
                progress.update(len(chunk.rows))
        pages = Environment(
            loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
        )
        page = pages.get_template("explain.html").render(
            source=Path(given.source.name).name,
            model=model.resolve().name,
            manifest=detector.manifest,
            paragraphs=sorted(paragraphs, key=lambda paragraph: -paragraph.score),
            empty=rows - len(paragraphs),
            plain_words=PLAIN_WORDS,
        )
        draft.write_text(page, encoding="utf-8", errors="replace")


def _check_size(given: TextInput, rows: int) -> None:
    if rows > MOST_EXPLAINED:
        raise PclError(
            f"{given.source.name} has more than {MOST_EXPLAINED:,} paragraphs, the limit for one "
            "page. Split it, or use `pcl predict`."
        )


def _explained(detector: Detector, chunk: Chunk, first: int, find: bool) -> list[Paragraph]:
    predictions = detector.predict(chunk.texts, chunk.keywords, find_keywords=find).dropna()
    deciding = [PCL] if PCL in detector.labels else detector.labels
    scores = predictions[[score_column(label) for label in deciding]].max(axis=1)
    flagged = predictions.index[predictions[deciding].any(axis=1).astype(bool)].tolist()
    texts, keywords = ([column[row] for row in flagged] for column in (chunk.texts, chunk.keywords))
    spans = dict(zip(flagged, detector.highlight(texts, keywords, find_keywords=find), strict=True))
    return [
        Paragraph(
            number=first + row,
            score=scores[row],
            flagged=row in spans,
            categories=_categories(predictions.loc[row]) if row in spans else [],
            pieces=_pieces(chunk.texts[row], spans.get(row, [])),
        )
        for row in predictions.index.tolist()
    ]


def _categories(prediction: "pd.Series[float]") -> list[str]:
    return [category for category in CATEGORIES if prediction.get(category)]


def _pieces(text: str, spans: list[Span]) -> list[str]:
    cuts = [0, *(edge for span in spans for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]

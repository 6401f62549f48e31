"""The review page's HTML. Its script and style are in static/."""

from dataclasses import asdict

from jinja2 import Environment, PackageLoader, StrictUndefined

from pcl_detect.detector.advice import ADVICE, ORIGIN
from pcl_detect.detector.detector import Detector
from pcl_detect.documents import FORMATS, LARGEST_DOCUMENT

# Steps of the sensitivity control on each side of the tuned threshold.
STEPS = 3


def sensitivities(detector: Detector) -> list[float | None]:
    """Thresholds, each with half the odds of the one before. The middle is None, for tuned."""
    tuned = [detector.manifest.labels[label].threshold for label in detector.deciding_labels]

    def moved(threshold: float, steps: int) -> float:
        raised = threshold * 2.0**steps
        return float(f"{raised / (raised + 1 - threshold):.3g}")

    fewer = [moved(max(tuned), steps) for steps in range(STEPS, 0, -1)]
    return [*fewer, None, *(moved(min(tuned), -steps) for steps in range(1, STEPS + 1))]


def review_page(detector: Detector) -> str:
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("review_page.html").render(
        detector=detector,
        steps=STEPS,
        formats=FORMATS.values(),
        largest_document=LARGEST_DOCUMENT,
        notes={category or "general": asdict(note) for category, note in ADVICE.items()},
        origin=ORIGIN,
    )

"""The review page's HTML. Its script and style are in static/."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from pcl_detect.detector import advice
from pcl_detect.detector.detector import Detector
from pcl_detect.documents import FORMATS
from pcl_detect.documents.limits import LARGEST_DOCUMENT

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


def review_page(detector: Detector, model: str) -> str:
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("review_page.html").render(
        model=model,
        detector=detector,
        steps=STEPS,
        suffixes=[suffix for known in FORMATS.values() for suffix in known.suffixes],
        largest_document=LARGEST_DOCUMENT,
        advice=advice,
    )

"""A detector's README.md, in Hugging Face's model card format."""

import io
import re
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from pcl_detect.cards.probes import run_probes
from pcl_detect.detector import Detector
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.files import whole
from pcl_detect.params import Encoder, params_yaml

# The manifest does not list it, so its owner may add to it before sharing the detector.
CARD_FILE = "README.md"


def write_card(
    folder: Path,
    encoder: Encoder | None,
    params: dict[str, Any],
    tests: dict[str, Scorecard],
    device: str,
) -> None:
    """`tests` are named sets of held-out rows. The first is the one that has the keywords."""
    detector = Detector.load(folder, device)
    sources = detector.manifest.trained_on.split("+")
    scores = [score for test, scorecard in tests.items() for score in _scores(test, scorecard)]
    pages = Environment(
        loader=PackageLoader("pcl_detect.cards", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters["plain"] = _plain
    text = pages.get_template("card.md.jinja").render(
        metadata=_metadata(folder.name, encoder, sources, scores).to_yaml(),
        name=folder.name,
        labels=detector.labels,
        sources=sources,
        params=_as_yaml(params),
        tests=tests,
        scores=scores,
        keywords=next(iter(tests.values())).by_keyword(detector.manifest.keywords),
        probes=run_probes(detector),
    )
    with whole(folder / CARD_FILE) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def _scores(test: str, scorecard: Scorecard) -> list[dict[str, Any]]:
    intervals = scorecard.intervals()
    return [
        {
            "test": test,
            "name": f"{section}.{name}",
            "value": value,
            "ends": intervals[section][name],
        }
        for section, values in scorecard.headline().items()
        for name, value in values.items()
        if not name.endswith("_untuned")
    ]


def _metadata(
    name: str, encoder: Encoder | None, sources: list[str], scores: list[dict[str, Any]]
) -> ModelCardData:
    task = "text-classification"
    results = [
        EvalResult(
            task_type=task,
            dataset_type=re.sub(r"\W+", "_", score["test"].lower()),
            dataset_name=score["test"],
            metric_type=score["name"].partition(".")[2],
            metric_name=score["name"],
            metric_value=score["value"],
        )
        for score in scores
    ]
    restricted = "dpm" in sources or "talkdown" in sources
    return ModelCardData(
        model_name=name,
        language=None if "table" in sources else "en",
        license="other" if restricted else None,
        license_name="research-use-only" if restricted else None,
        library_name="transformers" if encoder else None,
        # The Hub refuses a card whose base model is a folder.
        base_model=encoder.name if encoder and not Path(encoder.name).is_dir() else None,
        pipeline_tag=task,
        tags=["pcl-detect", "patronizing-language"],
        eval_results=results,
    )


def _as_yaml(params: dict[str, Any]) -> str:
    text = io.StringIO()
    params_yaml().dump(params, text)
    return text.getvalue()


def _plain(text: str) -> str:
    """Markdown that shows as this text, since keywords can come from a user's table."""
    return re.sub(r"([\\`*_\[\]<>|&~$:@])", r"\\\1", text)

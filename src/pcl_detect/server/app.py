"""The routes. No text is kept past its request, and none is logged."""

import asyncio
import traceback
from collections.abc import Iterable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from pcl_detect.detector import Detector
from pcl_detect.documents import parse_document
from pcl_detect.documents.limits import LARGEST_DOCUMENT
from pcl_detect.documents.paragraphs import without_addresses
from pcl_detect.errors import PclError, warn
from pcl_detect.review import review
from pcl_detect.server import messages
from pcl_detect.server.batching import Batcher, Scoring
from pcl_detect.server.gate import Gate, refuse
from pcl_detect.server.review_page import review_page

_FILE_BODY = {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}
_REFUSAL = {"model": messages.Refusal, "description": "The reason for a refusal."}
# FastAPI can export requests and their faults to an OpenTelemetry collector.
_TELEMETRY = ("auto_configure", "logs", "metrics", "operation_spans", "tracing")


def create_app(detector: Detector, model: str, names: Iterable[str] = ()) -> FastAPI:
    """`names` are those, besides loopback's, that a request's Host header may hold."""
    app = FastAPIOffline(
        title="pcl serve",
        version=version("pcl-detect"),
        redoc_url=None,
        responses={"4XX": _REFUSAL, "5XX": _REFUSAL},
        telemetry=dict.fromkeys(_TELEMETRY, False),
        exception_handlers={RequestValidationError: _invalid, PclError: _unusable},
    )
    app.add_middleware(Gate, names=names, largest={"/read": LARGEST_DOCUMENT})
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    page, batcher = review_page(detector, model), Batcher()
    predicting, reviewing = partial(_predictions, detector), partial(review, detector)

    async def scored(scoring: Scoring, texts: list[str], asked: messages.PredictRequest) -> Any:
        keywords = [keyword or "" for keyword in asked.keywords or [""] * len(texts)]
        options = asked.model_dump(exclude={"texts", "keywords"})
        try:
            return await batcher.run(scoring, texts, keywords, **options)
        except PclError:
            raise
        except Exception as error:
            raise _fault(error) from None

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(page)

    @app.get("/health")
    async def health() -> messages.Health:
        """The detector that is loaded, with the tuned threshold of each of its labels."""
        thresholds = {label: fit.threshold for label, fit in detector.manifest.labels.items()}
        return messages.Health(status="ok", model=model, thresholds=thresholds)

    @app.post("/predict")
    async def predict(asked: messages.PredictRequest) -> messages.Predictions:
        """Labels and scores, as `pcl predict` gives them."""
        texts = [text or "" for text in asked.texts]
        return messages.Predictions(predictions=await scored(predicting, texts, asked))

    @app.post("/review", name="review")
    async def review_texts(asked: messages.ReviewRequest) -> messages.Reviews:
        """The clauses to change, best first, as `pcl check` gives them."""
        texts = [without_addresses(text or "") for text in asked.texts]
        return messages.Reviews(reviews=await scored(reviewing, texts, asked))

    @app.post("/read", openapi_extra={"requestBody": _FILE_BODY})
    async def read(name: str, request: Request) -> messages.Paragraphs:
        """The paragraphs of the document in the body. The suffix of `name` gives its format."""
        try:
            document = await asyncio.to_thread(parse_document, name, await request.body())
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut short.") from None
        paragraphs = [paragraph.text for paragraph in document.paragraphs]
        return messages.Paragraphs(paragraphs=paragraphs, warnings=document.warnings)

    return app


def _predictions(
    detector: Detector, texts: Sequence[str], keywords: Sequence[str], **options: Any
) -> Sequence[Any]:
    table = detector.predict(texts, keywords, **options)
    return table.astype(object).where(table.notna(), None).to_dict("records")


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the input, however large it is."""
    fault = error.errors()[0]
    if isinstance(error.body, bytes):
        return refuse(415, "Send JSON, with the header Content-Type: application/json.")
    place = ".".join(map(str, fault["loc"]))[:100].encode(errors="replace").decode()
    return refuse(422, f"{place}: {fault['msg']}")


async def _unusable(_: Request, error: PclError) -> JSONResponse:
    return refuse(422, str(error))


def _fault(error: Exception) -> HTTPException:
    """The log gets where it happened but not its message, which may quote the text."""
    where = "".join(traceback.format_tb(error.__traceback__))
    warn(f"Scoring failed with {type(error).__name__}:\n{where}")
    return HTTPException(500, f"The detector failed with {type(error).__name__}.")

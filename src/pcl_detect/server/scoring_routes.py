"""The routes that run the detector."""

import asyncio
import traceback
from collections.abc import Sequence
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request

from pcl_detect.core.errors import PclError, warn
from pcl_detect.detector.detector import Detector
from pcl_detect.reports.paragraph_review import review_typed
from pcl_detect.server import messages
from pcl_detect.server.batching import Batcher, QueuedText, Scoring
from pcl_detect.server.verdict_routes import short_key


def scoring_routes(detector: Detector) -> APIRouter:
    routes, batcher, digest = APIRouter(), Batcher(), detector.digest
    predicting, reviewing = partial(_predictions, detector), partial(_reviews, detector)

    async def scored(scoring: Scoring, asked: messages.PredictRequest, request: Request) -> Any:
        options = asked.model_dump(exclude={"texts", "keywords", "unscored"})
        work = asyncio.create_task(batcher.run(scoring, asked.passages(), **options))
        # The body has been read, so the only message left to receive says that the client is gone.
        gone = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise HTTPException(400, "The client closed the connection.")
        finally:
            work.cancel()
            gone.cancel()
        try:
            return work.result()
        except PclError:
            raise
        except Exception as error:
            raise _fault(error) from None

    @routes.post("/predict")
    async def predict(asked: messages.PredictRequest, request: Request) -> messages.Predictions:
        """Labels and scores, as `pcl predict` gives them."""
        return messages.Predictions(predictions=await scored(predicting, asked, request))

    @routes.post("/review", name="review")
    async def review_texts(asked: messages.ReviewRequest, request: Request) -> messages.Reviews:
        """The clauses to change, best first, as `pcl check` gives them."""
        answers = await scored(reviewing, asked, request)
        reviews, keys = [found for found, _ in answers], [key for _, key in answers]
        return messages.Reviews(reviews=reviews, keys=keys, digest=digest)

    return routes


def _predictions(
    detector: Detector, passages: Sequence[QueuedText], **options: Any
) -> Sequence[Any]:
    texts, keywords = [each.text for each in passages], [each.keyword for each in passages]
    table = detector.predict(texts, keywords, **options)
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _reviews(detector: Detector, passages: Sequence[QueuedText], **options: Any) -> Sequence[Any]:
    texts, keywords = [each.text for each in passages], [each.keyword for each in passages]
    unscored = [each.unscored for each in passages]
    reviews = review_typed(detector, texts, unscored, keywords, **options)
    return list(zip(reviews, map(short_key, texts), strict=True))


def _fault(error: Exception) -> HTTPException:
    """The log gets where it happened but not its message, which may quote the text."""
    where = "".join(traceback.format_tb(error.__traceback__))
    warn(f"Scoring failed with {type(error).__name__}:\n{where}")
    return HTTPException(500, f"The detector failed with {type(error).__name__}.")

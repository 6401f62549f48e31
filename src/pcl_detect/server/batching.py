"""One queue in front of the detector, which scores waiting requests together."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# Seconds to wait for other requests. A batch of one text runs at a fraction of full speed.
GATHERING = 0.005
# A batch grows no further than this, so that a short request does not wait for long ones.
BATCH_CHARACTERS = 30_000

# Takes texts, keywords and options by name, and gives one answer for each text.
Scoring = Callable[..., Sequence[Any]]


@dataclass(frozen=True, eq=False)
class _Request:
    scoring: Scoring
    options: dict[str, Any]
    texts: Sequence[str]
    keywords: Sequence[str]
    answers: asyncio.Future[Sequence[Any]]


class Batcher:
    """The detector runs in a thread, one batch at a time."""

    def __init__(self) -> None:
        self._waiting: list[_Request] = []
        self._worker: asyncio.Task[None] | None = None

    async def run(
        self, scoring: Scoring, texts: Sequence[str], keywords: Sequence[str], **options: Any
    ) -> Sequence[Any]:
        answers = asyncio.get_running_loop().create_future()
        self._waiting.append(request := _Request(scoring, options, texts, keywords, answers))
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(request.answers)

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(GATHERING)
            await _answer(self._next_batch())

    def _next_batch(self) -> list[_Request]:
        """The oldest request, and as many as fit of those that ask for the same work."""
        first, *others = self._waiting
        batch, size = [first], sum(map(len, first.texts))
        for other in others:
            alike = (other.scoring, other.options) == (first.scoring, first.options)
            if alike and (size := size + sum(map(len, other.texts))) <= BATCH_CHARACTERS:
                batch.append(other)
        self._waiting = [other for other in others if other not in batch]
        return batch


async def _answer(batch: list[_Request]) -> None:
    texts = [text for request in batch for text in request.texts]
    keywords = [keyword for request in batch for keyword in request.keywords]
    try:
        answers = await asyncio.to_thread(batch[0].scoring, texts, keywords, **batch[0].options)
    except Exception as error:
        if len(batch) == 1:
            batch[0].answers.set_exception(error)
        else:
            # One by one, so that only the request at fault fails.
            for request in batch:
                await _answer([request])
        return
    for request in batch:
        request.answers.set_result(answers[: len(request.texts)])
        answers = answers[len(request.texts) :]

"""The routes for editors' verdicts. Only a server that was given a file stores any."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter, HTTPException, Response

from pcl_detect.core.errors import PclError
from pcl_detect.server import messages
from pcl_detect.tables.verdicts import VerdictFile, Verdicts, verdict_key

_FORESTALLED = {
    "model": messages.FiledVerdicts,
    "description": "The file holds a verdict other than the one `seen`. It stays, and is given.",
}


class _Csv(Response):
    media_type = "text/csv"


def short_key(text: str) -> str:
    """Lets a client tell which paragraph a verdict is about, however either is wrapped."""
    return hashlib.sha256(verdict_key(text).encode()).hexdigest()[:20]


def verdict_routes(file: VerdictFile | None) -> APIRouter:
    routes = APIRouter()

    @routes.get("/verdicts")
    def filed_verdicts() -> messages.FiledVerdicts:
        """The verdicts in the server's file."""
        with _using(file) as used:
            return _filed(used.verdicts())

    @routes.post("/verdicts", responses={409: _FORESTALLED})
    def give_verdict(given: messages.VerdictChange, response: Response) -> messages.FiledVerdicts:
        """Add a verdict to the server's file, or change or withdraw one. Gives the text's own."""
        label = given.label
        with _using(file) as used:
            if "seen" in given.model_fields_set:
                label = used.give(given.text, label, seen=given.seen)
            else:
                used.record({given.text: label})
        if label != given.label:
            response.status_code = 409
        return _filed(Verdicts([] if label is None else [(given.text, label)]))

    @routes.post("/verdicts/find")
    def find_verdicts(asked: messages.VerdictSearch) -> messages.FoundLabels:
        """The label that the server's file gives to each text."""
        with _using(file) as used:
            return messages.FoundLabels(labels=list(map(used.verdicts().label, asked.texts)))

    @routes.post("/verdicts.csv", response_class=_Csv)
    def verdicts_as_table(given: messages.VerdictList) -> str:
        """The verdicts in the body, as a table for `pcl train` and `pcl check`. None is stored."""
        return Verdicts((each.text, each.label) for each in given.verdicts).as_csv()

    return routes


@contextmanager
def _using(file: VerdictFile | None) -> Iterator[VerdictFile]:
    if not file:
        raise HTTPException(404, "This server keeps no file of verdicts.")
    try:
        yield file
    except OSError as error:
        raise PclError(f"{file.path.name} cannot be used: {error.strerror}.") from error


def _filed(verdicts: Verdicts) -> messages.FiledVerdicts:
    return messages.FiledVerdicts(
        verdicts=[
            messages.FiledVerdict(text=text, label=label, key=short_key(text))
            for text, label in verdicts
        ]
    )

"""The routes for editors' verdicts. Only a server that was given a file stores any."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from pcl_detect.core.errors import PclError
from pcl_detect.server import messages
from pcl_detect.tables.verdicts import Verdicts, read_verdicts, record_verdicts, verdict_key


class _Csv(Response):
    media_type = "text/csv"


def short_key(text: str) -> str:
    """Lets a client tell which paragraph a verdict is about, however either is wrapped."""
    return hashlib.sha256(verdict_key(text).encode()).hexdigest()[:20]


def verdict_routes(path: Path | None) -> APIRouter:
    routes = APIRouter()

    def standing_after(use: Callable[[Path], Verdicts]) -> messages.FiledVerdicts:
        if not path:
            raise HTTPException(404, "This server keeps no file of verdicts.")
        try:
            verdicts = use(path)
        except OSError as error:
            raise PclError(f"{path.name} cannot be used: {error.strerror}.") from error
        return messages.FiledVerdicts(
            verdicts=[
                messages.FiledVerdict(text=text, label=label, key=short_key(text))
                for text, label in verdicts
            ]
        )

    @routes.get("/verdicts")
    def filed_verdicts() -> messages.FiledVerdicts:
        """The verdicts in the server's file."""
        return standing_after(read_verdicts)

    @routes.post("/verdicts")
    def give_verdict(given: messages.VerdictChange) -> messages.FiledVerdicts:
        """Add a verdict to the server's file, or change or withdraw one. Gives all that stand."""
        return standing_after(lambda path: record_verdicts(path, {given.text: given.label}))

    @routes.post("/verdicts.csv", response_class=_Csv)
    def verdicts_as_table(given: messages.VerdictList) -> str:
        """The verdicts in the body, as a table for `pcl train` and `pcl check`. None is stored."""
        return Verdicts((each.text, each.label) for each in given.verdicts).as_csv()

    return routes

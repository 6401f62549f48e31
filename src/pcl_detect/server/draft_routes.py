"""The routes that turn a file or a text into paragraphs."""

import asyncio
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Request
from starlette.requests import ClientDisconnect

from pcl_detect.core.errors import PclError
from pcl_detect.documents import MOST_CHARACTERS, decode_text, document_format, parse_document
from pcl_detect.documents.language import with_language_noted
from pcl_detect.reports.draft_text import masks_of, typed_paragraphs
from pcl_detect.server import messages
from pcl_detect.server.wording import without_flags

_FILE_BODY = {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}

draft_routes = APIRouter()


@draft_routes.post("/read", openapi_extra={"requestBody": _FILE_BODY})
async def read(name: str, request: Request) -> messages.Paragraphs:
    """The paragraphs of the document in the body. The suffix of `name` gives its format."""
    try:
        return await asyncio.to_thread(_read, name, await request.body())
    except ClientDisconnect:
        raise HTTPException(400, "The upload was cut short.") from None


@draft_routes.post("/split")
def split(draft: messages.Draft) -> messages.ParagraphSpans:
    """Where the paragraphs of a text lie. A text file that holds it has the same ones."""
    if len(draft.text) > MOST_CHARACTERS:
        raise PclError(f"The draft is past the limit of {MOST_CHARACTERS:,} characters. Split it.")
    found = typed_paragraphs(draft.text, draft.masks)
    return messages.ParagraphSpans(
        paragraphs=[messages.ParagraphSpan(**each._asdict()) for each in found]
    )


def _read(name: str, data: bytes) -> messages.Paragraphs:
    document = with_language_noted(parse_document(name, data))
    paragraphs = [paragraph.text for paragraph in document.paragraphs]
    # A text file opens as if it were pasted, with its own line breaks and bullets.
    is_text = document_format(PurePath(name)) == "txt"
    return messages.Paragraphs(
        paragraphs=paragraphs,
        text=decode_text(name, data) if is_text else "\n\n".join(paragraphs),
        masks=masks_of(document),
        warnings=list(map(without_flags, document.warnings)),
        unread=[
            messages.UnreadPart(place=str(place), reason=reason, prose=prose)
            for place, reason, prose in document.unread
        ],
    )

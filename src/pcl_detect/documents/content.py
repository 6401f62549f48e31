"""What a reader is given."""

import io
from dataclasses import dataclass, field

from pcl_detect.documents.limits import MOST_CHARACTERS
from pcl_detect.errors import PclError


@dataclass(frozen=True)
class Content:
    name: str
    data: bytes
    encoding: str
    # A reader notes here any part of the document that it had to leave out.
    warnings: list[str] = field(default_factory=list)

    def text(self) -> str:
        """With each kind of line end as a newline."""
        advice = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), self.encoding).read()
        except LookupError as error:
            raise PclError(f"{self.encoding!r} is not a known text encoding.") from error
        except UnicodeError as error:
            raise PclError(f"{self.name} is not {self.encoding} text. {advice}") from error
        if "\0" in text:
            raise PclError(f"{self.name} holds a NUL character, which text does not. {advice}")
        return text.removeprefix("\ufeff")

    def check_length(self, characters: int) -> None:
        if characters > MOST_CHARACTERS:
            raise PclError(
                f"{self.name} is past the limit of {MOST_CHARACTERS:,} characters. Split it."
            )

    def only_pictures(self) -> PclError:
        return PclError(
            f"{self.name} has pictures but no text, so it is probably scanned. Run text "
            "recognition (OCR) on it first."
        )

"""The bodies of requests and answers, as the OpenAPI page shows them."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from pcl_detect.limits import LONGEST_TEXT
from pcl_detect.review import Review
from pcl_detect.server.limits import MOST_TEXTS

Texts = Annotated[
    list[Annotated[str, Field(max_length=LONGEST_TEXT)] | None], Field(max_length=MOST_TEXTS)
]
Probability = Annotated[float, Field(ge=0, le=1)]


class PredictRequest(
    BaseModel,
    extra="forbid",
    json_schema_extra={"examples": [{"texts": ["Let us be a voice for the voiceless."]}]},
):
    texts: Texts = Field(description="Paragraphs.")
    keywords: Texts | None = Field(None, description="Each text's keyword or context.")
    find_keywords: bool = Field(True, description="Look for one in each text that is given none.")
    threshold: Probability | None = Field(None, description="Replaces the tuned threshold.")

    @model_validator(mode="after")
    def _one_keyword_each(self) -> Self:
        if self.keywords is not None and len(self.keywords) != len(self.texts):
            raise ValueError(f"there are {len(self.texts)} texts but {len(self.keywords)} keywords")
        return self


class ReviewRequest(PredictRequest):
    mark_from: Probability | None = Field(
        None, description="Also mark the texts that reach this score without being flagged."
    )


class Predictions(BaseModel):
    predictions: list[dict[str, int | float | None]] = Field(
        description="For each text, `<label>` (0 or 1) and `<label>_score`; null for no text."
    )


class Reviews(BaseModel):
    reviews: list[Review | None] = Field(
        description="For each text; null for no text. Offsets count Unicode code points."
    )


class Paragraphs(BaseModel):
    paragraphs: list[str]
    warnings: list[str]


class Health(BaseModel):
    status: str
    model: str
    thresholds: dict[str, float]


class Refusal(BaseModel):
    detail: str

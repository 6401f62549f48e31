"""What the study's params.yaml may hold."""

from typing import Annotated, Self

from pydantic import Field, ValidationError, model_validator

from pcl_detect.params import Classical, Count, Fraction, ModelName, Section, Seed, Sha256, Tfidf


class Address(Section):
    url: str = Field(pattern="^https?://")
    sha256: Sha256


class Downloads(Section):
    talkdown: Address
    ucc: Address


class Views(Section):
    accusing_words: list[Annotated[str, Field(pattern=r"^\w+$")]] = Field(min_length=1)
    max_tokens: int = Field(ge=16)
    tokenizer: ModelName


class Search(Section):
    """A recipe, and the values that cross-validation tries for one of its keys."""

    recipe: Classical = Field(discriminator="kind")
    key: str
    values: list[int | float] = Field(min_length=1)

    def candidates(self) -> list[Classical]:
        recipe = self.recipe.model_dump()
        return [self.recipe.model_validate(recipe | {self.key: value}) for value in self.values]

    @model_validator(mode="after")
    def _values_suit_the_key(self) -> Self:
        try:
            self.candidates()
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
            raise ValueError(f"{self.recipe.kind} cannot search {self.key}: {problem}") from error
        return self


class Study(Section):
    seed: Seed
    ratios: list[Count] = Field(min_length=1)
    ratio_tolerance: Fraction
    shots: list[Annotated[int, Field(ge=2, multiple_of=2)]]
    views: Views
    tfidf: Tfidf
    folds: int = Field(ge=2)
    classical: dict[ModelName, Search]
    download: Downloads

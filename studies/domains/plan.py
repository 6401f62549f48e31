"""The study's two params files, and the setups that they ask for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from pcl_detect import params as types
from pcl_detect.params import Classical, ModelName, Params, Section, Transformer, load_section
from studies.common import Training, encoder_of

HERE = Path("studies/domains")


class ViewSettings(Section):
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
    seed: types.Seed
    ratios: list[types.Count] = Field(min_length=1)
    ratio_tolerance: types.Fraction
    shots: list[Annotated[int, Field(ge=2, multiple_of=2)]]
    views: ViewSettings
    tfidf: types.Tfidf
    folds: int = Field(ge=2)
    classical: dict[ModelName, Search]
    # Ignored: the main params have these pins.
    download: object = None


class Transformers(Section):
    models: list[ModelName]
    recipe: Literal["cpu", "full"]
    bfloat16: bool
    recipes: dict[Literal["cpu", "full"], Training] = Field(min_length=2)
    # Ignored: the main params have this entry.
    general: object = None

    def recipe_of(self, model: str, params: Params) -> Transformer:
        uncut = {"frozen_layers": 0} if self.recipe == "full" else {}
        encoder = encoder_of(params, model, keyword=False, bfloat16=self.bfloat16, **uncut)
        return self.recipes[self.recipe].recipe(encoder)


def load_study() -> Study:
    return load_section(HERE / "params.yaml", Study)


def load_transformers() -> Transformers:
    return load_section(HERE / "transformers.yaml", Transformers)


@dataclass(frozen=True)
class Setup:
    """One set of training rows. With a model and one of its tests, it makes a cell."""

    # A view, or several joined by +.
    train: str
    tests: tuple[str, ...]
    ratio: float = 1
    # Labelled rows added from the training side of the only test view.
    shots: int = 0
    truncated: bool = False

    @property
    def name(self) -> str:
        name = self.train + (f"-ratio={self.ratio}" if self.ratio != 1 else "")
        return name + (f"-shots={self.shots}" if self.shots else "") + "-truncated" * self.truncated


def setups_of(study: Study) -> list[Setup]:
    setups = []
    for ratio in dict.fromkeys([1, *study.ratios]):
        third = ("ucc",) if ratio == 1 else ()
        setups.append(Setup("news", ("news", "post", "post_reply", *third), ratio))
        for view in ("post", "post_reply"):
            setups.append(Setup(view, (view, "news", *third) if ratio == 1 else (view,), ratio))
    setups.append(Setup("post_reply_masked", ("post_reply_masked",)))
    setups.append(Setup("news+post", ("news", "post", "ucc")))
    setups += [Setup(view, (view,), truncated=True) for view in ("post", "post_reply")]
    for source, target in (("news", "post"), ("post", "news")):
        setups += [Setup(source, (target,), shots=shots) for shots in dict.fromkeys(study.shots)]
    return setups

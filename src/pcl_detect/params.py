"""What `params.yaml` may hold. Keys added in later releases must come with a default."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pcl_detect.errors import PclError
from pcl_detect.labels import Task

Weighting = Literal["none", "ins", "isns", "ens"]
Schedule = Literal["linear", "constant"]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
# It becomes part of a path and of a stage's command.
ModelName = Annotated[str, Field(pattern="^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class PinnedFile(Section):
    url: str = Field(pattern="^https?://")
    sha256: Sha256
    rows_sha256: Sha256


class Columns(Section):
    text: str = "text"
    label: str = "label"
    context: str | None = None
    group: str | None = None
    split: str | None = None


class Corpus(Section):
    source: Literal["dpm", "sample", "table"]
    path: str
    encoding: str = "utf-8"
    sheet: str | None = None
    columns: Columns = Columns()
    positive: list[str | int | float | bool] | None = None
    header_row: int | None = Field(default=None, ge=0)
    quoting: bool = True
    missing: list[str] = []
    records: str | None = None


class Beta(Section):
    pcl: Fraction
    categories: Fraction


class Validation(Section):
    share: float = Field(gt=0, le=0.5)
    seed: Seed


class Tfidf(Section):
    max_ngram: int = Field(ge=1, le=5)
    min_documents: Count
    drop_stop_words: bool
    drop_punctuation_and_numbers: bool
    lemmatise: bool
    keyword: bool


class _Model(Section):
    # It only marks the results, so it is no part of any hash.
    hashed: bool = Field(default=False, exclude=True)


class _Classical(_Model):
    # Every entry needs this key, because dvc.yaml lists it for each model.
    encoder: None = None


class Svm(_Classical):
    kind: Literal["svm"]
    c: Positive


class NaiveBayes(_Classical):
    kind: Literal["naive_bayes"]
    alpha: Positive


class DecisionTree(_Classical):
    kind: Literal["decision_tree"]
    max_depth: Count | None
    min_leaf_rows: Count


class Perceptron(_Classical):
    kind: Literal["perceptron"]
    epochs: Count


class GradientBoosting(_Classical):
    kind: Literal["gradient_boosting"]
    trees: Count
    max_depth: Count
    learning_rate: Positive


class Encoder(Section):
    name: str = Field(min_length=1)
    revision: str | None = None
    frozen_layers: int = Field(ge=0)
    keyword: bool = True
    max_tokens: int = Field(ge=16)
    bfloat16: bool = False


class Transformer(_Model):
    kind: Literal["transformer"]
    encoder: Encoder
    trained_layers: Count | None
    soft_targets: bool = True
    epochs: Count
    batch_size: Count
    learning_rate: Positive
    head_learning_rate: Positive
    warmup: Fraction = 0.1
    schedule: Schedule = "linear"
    weight_decay: Fraction = 0.01
    negative_share: float = Field(default=1, gt=0, le=1)

    @model_validator(mode="after")
    def _hard_negatives_have_a_trunk(self) -> Self:
        if self.negative_share < 1 and not self.encoder.frozen_layers:
            raise ValueError("negative_share: should be 1 where encoder.frozen_layers is 0")
        return self


Classical = Svm | NaiveBayes | DecisionTree | Perceptron | GradientBoosting
Recipe = Annotated[Classical | Transformer, Field(discriminator="kind")]


class Params(Section):
    models: list[ModelName] = Field(min_length=1)
    task: Task
    weighting: Weighting
    beta: Beta
    ratio: Positive | None
    seed: Seed
    validation: Validation
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    checkpoint_seconds: float = Field(default=300, ge=0)
    corpus: Corpus
    tfidf: Tfidf
    model: dict[ModelName, Recipe]
    download: dict[Literal["dpm"], dict[str, PinnedFile]]

    @model_validator(mode="after")
    def _models_have_recipes(self) -> Self:
        for name in self.models:
            if name not in self.model:
                raise ValueError(f"models: {name!r} is not one of {', '.join(self.model)}")
        return self


RESTORE_ADVICE = (
    "If the value came from `dvc exp run -S`, it is now in params.yaml: correct it there, or run "
    "`git restore params.yaml`."
)
S = TypeVar("S", bound=Section)


def load_section(path: Path, section: type[S]) -> S:
    try:
        # DVC rewrites the file as YAML 1.2, in which 2e-05 is a number; PyYAML reads a string.
        return section.model_validate(YAML(typ="safe").load(path))
    except YAMLError as error:
        raise PclError(f"{path} is not valid YAML: {error}") from error
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise PclError(f"{path} has a bad value:{problems}\n{RESTORE_ADVICE}") from error


def load_params(path: Path) -> Params:
    return load_section(path, Params)


def params_yaml() -> YAML:
    """A reader and writer that keeps the comments and the spelling of params.yaml."""
    yaml = YAML()
    yaml.width = 1000
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def _describe(problem: Any) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    location = list(map(str, problem["loc"]))
    if location[:1] == ["model"]:
        # Pydantic puts the recipe's kind after its name, but no such key exists in the file.
        del location[2:3]
    given = "" if problem["type"] == "missing" else f", not {problem['input']!r}"
    return f"{'.'.join(location) or 'the file'}: {problem['msg'].removeprefix('Input ')}{given}"

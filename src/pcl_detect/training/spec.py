"""What each stage is asked to do. `plan` writes these, DVC hashes them, and the stages read them.

A spec holds only what can change its stage's output, with every default filled in.
"""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from pcl_detect.core.hashing import fingerprint
from pcl_detect.core.labels import Task
from pcl_detect.core.params import (
    Beta,
    Committee,
    Corpus,
    Encoder,
    PinnedFile,
    Section,
    Tfidf,
    TrainableRecipe,
    Weighting,
)

# Holds what users write for the cards, a file for each entry.
NOTES = Path("notes")


def out_of_fold_file(teacher: str) -> Path:
    """Return the file with a teacher's logits of the training rows."""
    return Path("metrics/out_of_fold", f"{teacher}.csv")


class DownloadSpec(Section):
    # The corpora in use, `corpus.source` first.
    corpora: list[str]
    # By corpus and file, for those that are downloaded.
    pins: dict[str, dict[str, PinnedFile]]
    # Digests of the user's own copies, for the corpora whose rows no pin vouches for.
    own_copies: dict[str, str]


class PrepareSpec(Section):
    corpora: list[str]
    settings: Corpus
    # As a dependency, the starter corpus would count even while no entry reads it.
    starter_digest: str | None


class NegativeSampling(Section):
    """Keep every positive row, and at most `ratio` negatives for each."""

    ratio: float
    seed: int


class SplitSpec(Section):
    source: str
    share: float
    seed: int
    sampling: NegativeSampling | None
    # Only the plot of the class weights reads it.
    beta: Beta


class RowSpec(Section):
    """Which rows train, validate and test."""

    # `source` gives dev, and `corpus` the labels, the training rows and validation.
    source: str
    corpus: str
    also_train: tuple[str, ...] = ()
    also_validate: tuple[str, ...] = ()
    also_test: tuple[str, ...] = ()
    share: float
    split_seed: int
    # Holds out this fold of train, counted from 1, in place of the share.
    fold: int | None = None
    fold_count: int | None = None
    # The top-level `ratio` applies first, and then the entry's own.
    sampling: NegativeSampling | None = None
    entry_sampling: NegativeSampling | None = None
    teacher: str | None = None
    teacher_digest: str | None = None


class FeatureSpec(Section):
    """How text becomes features: TF-IDF, or an encoder's tokens."""

    rows: RowSpec | None
    tfidf: Tfidf | None
    encoder: Encoder | None
    encoder_digest: str | None

    @property
    def key(self) -> str:
        """The name of the folder that runs with these features share."""
        return fingerprint(self.model_dump(), [])


class RunSpec(Section):
    """One model, trained once."""

    # The entry of params.yaml that it is a run of.
    entry: str
    # None where a study picks the rows itself.
    rows: RowSpec | None
    recipe: Annotated[TrainableRecipe, Field(discriminator="kind")]
    task: Task
    weighting: Weighting
    # It is 0 wherever the weighting or the task does not read it.
    beta: Beta
    seed: int
    tfidf: Tfidf | None
    # An encoder in a folder has no revision, so it counts by its files.
    encoder_digest: str | None
    # Whether the run keeps its weights, which only a detector needs.
    detector: bool
    # Whether it also learns to mark phrases, which only the first run of a detector does.
    marks: bool

    @property
    def features(self) -> FeatureSpec:
        unread: dict[str, Any] = {"teacher": None, "teacher_digest": None}
        if encoder := self.recipe.encoder:
            encoder = encoder.model_copy(update={"frozen_layers": 0, "bfloat16": False})
            # Whole corpora are tokenized, whichever of their rows train.
            unread |= dict.fromkeys(("fold", "fold_count", "sampling", "entry_sampling"))
        return FeatureSpec(
            rows=self.rows and self.rows.model_copy(update=unread),
            tfidf=self.tfidf,
            encoder=encoder,
            encoder_digest=self.encoder_digest,
        )


class FeaturesSpec(Section):
    sets: list[FeatureSpec]


class FitSpec(Section):
    # By name: the entry's, with `.2` if it holds out fold 2, and `.seed-3` for that later seed.
    runs: dict[str, RunSpec]


class EnsembleSpec(FitSpec):
    """How an entry's runs become one detector."""

    # The names of each seed's runs. The first seed's make the detector.
    seeds: dict[int, list[str]]
    committee: Committee | None = None
    pcl_share: float | None = None
    threshold: float | None = None
    rarity: float | None = None

    def first_seed(self) -> Self:
        """Return the spec of only the runs that make the detector."""
        seed, names = next(iter(self.seeds.items()))
        runs = {name: self.runs[name] for name in names}
        return self.model_copy(update={"runs": runs, "seeds": {seed: names}})


class TableFile(Section):
    """A user's table, as a card names it."""

    name: str
    sha256: str
    label_column: str


class TrainSpec(Section):
    ensemble: EnsembleSpec
    # The rest is for the card.
    params: dict[str, Any]
    notes: str
    table: TableFile | None


class EvaluateSpec(Section):
    ensemble: EnsembleSpec
    # The results keep these, so that `pcl compare` can tell whether they are of today's params.
    params: dict[str, Any]
    hashed: bool


class RuntimeSpec(Section):
    """How the work is done on this machine. No stage depends on it, so it trains nothing again."""

    device: str
    checkpoint_seconds: float
    # The layers that any entry reads, which a pass that goes through them keeps too.
    depths: list[tuple[Encoder, list[int]]]

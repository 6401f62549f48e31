"""From an entry's runs to a detector folder."""

from pathlib import Path

from pcl_detect.evaluation.outcome import Member, Outcome
from pcl_detect.features.keywords import keywords_of
from pcl_detect.models.classical import ClassicalScorer
from pcl_detect.models.job import Scorer
from pcl_detect.params import Transformer
from pcl_detect.scoring.committee import CommitteeScorer
from pcl_detect.scoring.folder import Manifest, save_detector
from pcl_detect.training.run import WEIGHTS_FILE


def assemble(outcome: Outcome, trained_on: list[str], target: Path) -> None:
    scorers = list(map(_scorer_of, outcome.members))
    alone = len(scorers) == 1 and outcome.mix.labels == outcome.members[0].run.labels
    alone = alone and not outcome.mix.categories_given_pcl
    manifest = Manifest(
        kind=outcome.mix.seats[0].kind if alone else "committee",
        trained_on="+".join(trained_on),
        keywords=keywords_of(outcome.members[0].experiment.train[0].table),
        labels=outcome.calibrations,
    )
    save_detector(target, manifest, scorers[0] if alone else CommitteeScorer(outcome.mix, scorers))


def _scorer_of(member: Member) -> Scorer:
    recipe, run = member.experiment.recipe, member.run
    if not isinstance(recipe, Transformer):
        return ClassicalScorer.load(run.folder, run.labels)
    # Imported here, so that a classical detector does not wait for torch.
    from safetensors.torch import load_file

    from pcl_detect.models.highlighter import Highlighter
    from pcl_detect.models.network import Network
    from pcl_detect.models.transformer import TransformerScorer

    network = Network.pretrained(recipe, run.labels, member.experiment.seed)
    # A run keeps only the weights that it trained. The rest are the pretrained encoder's.
    network.model.load_state_dict(load_file(run.folder / WEIGHTS_FILE), strict=False)
    highlighter = Highlighter.load(run.folder)
    return TransformerScorer.of(network, recipe.encoder, run.facts["keyword"], highlighter)

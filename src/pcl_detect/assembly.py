"""From an entry's runs to a detector folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pcl_detect.evaluation.outcome import Member, Outcome
from pcl_detect.features.keywords import keywords_of
from pcl_detect.models.job import Scorer
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.params import Encoder, Phrases, Transformer
from pcl_detect.scoring.committee import CommitteeScorer, Mix
from pcl_detect.scoring.folder import Manifest, save_detector
from pcl_detect.scoring.phrases import PhraseScorer
from pcl_detect.scoring.torch_trunk import TorchTrunk
from pcl_detect.scoring.trunks import TrunkSettings
from pcl_detect.training.run import WEIGHTS_FILE


def assemble(outcome: Outcome, trained_on: list[str], target: Path) -> None:
    scorers = list(map(scorer_of, outcome.members))
    alone = len(scorers) == 1 and outcome.mix.labels == outcome.members[0].run.labels
    alone = alone and not outcome.mix.categories_given_pcl
    manifest = Manifest(
        kind=outcome.mix.seats[0].kind if alone else "committee",
        trained_on="+".join(trained_on),
        keywords=keywords_of(outcome.members[0].experiment.train[0].table),
        labels=outcome.calibrations,
        category_rates=outcome.category_rates,
    )
    save_detector(target, manifest, scorers[0] if alone else _committee(outcome.mix, scorers))


def scorer_of(member: Member) -> Scorer:
    recipe, run = member.experiment.recipe, member.run
    if isinstance(recipe, Phrases):
        encoder = _as_trained(recipe.encoder, member)
        settings = TrunkSettings(
            name=encoder.name,
            revision=encoder.revision,
            keyword=run.facts["keyword"],
            max_tokens=encoder.max_tokens,
            depths=recipe.depths,
        )
        return PhraseScorer(Heads.load(run.checked()), TorchTrunk(settings))
    # Imported here, so that each kind waits only for its own libraries.
    if not isinstance(recipe, Transformer):
        from pcl_detect.models.classical import ClassicalScorer

        return ClassicalScorer.load(run.checked(), run.labels)
    from safetensors.torch import load_file

    from pcl_detect.models.highlighter import Highlighter
    from pcl_detect.models.network import Network
    from pcl_detect.models.transformer import TransformerScorer

    recipe = recipe.model_copy(update={"encoder": _as_trained(recipe.encoder, member)})
    network = Network.pretrained(recipe, run.labels, member.experiment.seed)
    # A run keeps only the weights that it trained. The rest are the pretrained encoder's.
    network.model.load_state_dict(load_file(run.checked(WEIGHTS_FILE)), strict=False)
    highlighter = Highlighter.load(run.checked())
    return TransformerScorer.of(network, recipe.encoder, run.facts["keyword"], highlighter)


def _as_trained(encoder: Encoder, member: Member) -> Encoder:
    """At the commit in the run's record, wherever a branch has moved since."""
    return encoder.model_copy(
        update={"revision": member.run.record.get("revision", encoder.revision)}
    )


def _committee(mix: Mix, scorers: Sequence[Scorer]) -> CommitteeScorer:
    """Phrase heads that read the same encoder in the same way get one trunk between them."""
    seats, members = list(mix.seats), list(scorers)
    alike: dict[str, dict[int, PhraseScorer]] = {}
    for place, scorer in enumerate(scorers):
        if isinstance(scorer, PhraseScorer):
            reads = scorer.trunk.settings.model_dump_json(exclude={"depths"})
            alike.setdefault(reads, {})[place] = scorer
    for group in alike.values():
        depths = sorted({depth for each in group.values() for depth in each.heads.depths})
        first, *others = group
        trunk = TorchTrunk(group[first].trunk.settings.model_copy(update={"depths": depths}))
        for place, scorer in group.items():
            members[place] = replace(scorer, trunk=trunk)
        for place in others:
            seats[place] = seats[place].model_copy(update={"trunk_of": seats[first].name})
    return CommitteeScorer(mix.model_copy(update={"seats": seats}), members)

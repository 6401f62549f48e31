"""From an entry's runs to a detector folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pcl_detect.core.params import Encoder, OnEncoder, Phrases, Transformer
from pcl_detect.detector.committee import CommitteeScorer
from pcl_detect.detector.folder import Manifest, save_detector
from pcl_detect.features.keywords import keywords_of
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.models.phrases.scorer import PhraseScorer
from pcl_detect.models.scorer import Scorer
from pcl_detect.models.torch_trunk import TorchTrunk
from pcl_detect.models.trunk import TrunkSettings
from pcl_detect.training.fitting.run import WEIGHTS_FILE
from pcl_detect.training.outcome import Member, Outcome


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
    save_detector(target, manifest, scorers[0] if alone else _committee(outcome, scorers))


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
            sentences=encoder.sentences,
        )
        return PhraseScorer(Heads.load(run.folder), TorchTrunk(settings))
    # Imported here, so that each kind waits only for its own libraries.
    if not isinstance(recipe, Transformer):
        from pcl_detect.models.classical import ClassicalScorer

        return ClassicalScorer.load(run.folder, run.labels)
    from safetensors.torch import load_file

    from pcl_detect.models.highlighter import Highlighter
    from pcl_detect.models.network import Network
    from pcl_detect.models.transformer import TransformerScorer

    recipe = recipe.model_copy(update={"encoder": _as_trained(recipe.encoder, member)})
    network = Network.pretrained(recipe, run.labels, member.experiment.seed)
    # A run keeps only the weights that it trained. The rest are the pretrained encoder's.
    network.model.load_state_dict(load_file(run.folder / WEIGHTS_FILE), strict=False)
    highlighter = Highlighter.load(run.folder)
    return TransformerScorer.of(network, recipe.encoder, run.facts["keyword"], highlighter)


def _as_trained(encoder: Encoder, member: Member) -> Encoder:
    """At the commit that the run names, wherever a branch has moved since."""
    return encoder.model_copy(update={"revision": member.run.facts["revision"]})


def _committee(outcome: Outcome, scorers: Sequence[Scorer]) -> CommitteeScorer:
    seats, members = list(outcome.mix.seats), list(scorers)
    for first, *others in _on_one_trunk(outcome.members):
        for place in others:
            seats[place] = seats[place].model_copy(update={"trunk_of": seats[first].name})
        if isinstance(lender := scorers[first], PhraseScorer):
            depths = {d for n in (first, *others) for d in _depths_of(outcome.members[n])}
            trunk = TorchTrunk(lender.trunk.settings.model_copy(update={"depths": sorted(depths)}))
            for place in (first, *others):
                if isinstance(scorer := scorers[place], PhraseScorer):
                    members[place] = replace(scorer, trunk=trunk)
    return CommitteeScorer(outcome.mix.model_copy(update={"seats": seats}), members)


def _on_one_trunk(members: Sequence[Member]) -> list[list[int]]:
    """The places of members that read the same encoder in the same way, the lender first.

    A phrase head's trunk can give any layer. A transformer lends only its own frozen layers.
    """
    groups: dict[tuple[object, ...], list[int]] = {}
    for place in sorted(range(len(members)), key=lambda n: members[n].kind != "phrases"):
        member = members[place]
        if not (encoder := member.experiment.recipe.encoder) or not _depths_of(member):
            continue
        revision, keyword = _as_trained(encoder, member).revision, member.run.facts["keyword"]
        reads: tuple[object, ...] = (
            encoder.name,
            revision,
            keyword,
            encoder.max_tokens,
            encoder.sentences,
        )
        if member.kind == "transformer" and reads not in groups:
            reads += (encoder.frozen_layers,)
        groups.setdefault(reads, []).append(place)
    return list(groups.values())


def _depths_of(member: Member) -> list[int]:
    recipe = member.experiment.recipe
    return recipe.depths if isinstance(recipe, OnEncoder) else []

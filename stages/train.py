"""Calibrate the runs of `fit`, and assemble the detector with its card."""

from pcl_detect.assembly import assemble
from pcl_detect.cards.card import write_card
from pcl_detect.cards.notes import notes_of
from pcl_detect.corpora.leaks import leaks_of
from pcl_detect.corpora.sources import SOURCES
from pcl_detect.entry_settings import settings_of
from pcl_detect.files import write_json
from pcl_detect.params import Params
from pcl_detect.training.experiment import DEV
from stages.common import LOSSES, MODELS, outcome_of, planner_of, run


def train(params: Params, name: str) -> None:
    planner = planner_of(params)
    outcome = outcome_of(planner, name)
    assemble(outcome, planner.trained_on(name), MODELS / name)
    write_json(LOSSES / f"{name}.json", outcome.members[0].run.facts["losses"])
    arithmetic = sorted({member.run.facts["arithmetic"] for member in outcome.members})
    write_card(
        MODELS / name,
        params.model[name].encoder,
        settings_of(params, name) | {"trained_in": arithmetic},
        {"Dev" if n == DEV else SOURCES[n].title: test for n, test in outcome.tests.items()},
        params.device,
        validation=outcome.validation(outcome.sections[0]),
        cautions=leaks_of(planner.load(params.corpus.source)[1]),
        notes=notes_of(name),
    )


if __name__ == "__main__":
    run(train)

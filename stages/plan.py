"""Write out the settings that an entry uses, so that no other param or default makes it stale."""

from pcl_detect.core.files import write_json
from pcl_detect.core.params import Params
from pcl_detect.training.entry_settings import settings_of
from stages.common import PLANS, run


def plan(params: Params, name: str) -> None:
    encoder = params.model[name].encoder
    write_json(PLANS / f"{name}.json", settings_of(params, name))
    write_json(PLANS / f"{name}.encoder.json", encoder and encoder.model_dump())


if __name__ == "__main__":
    run(plan)

"""Record the hashes of the user's copies, so that another copy makes the study stale."""

import pooch

from pcl_detect.files import write_json
from pcl_detect.params import Params
from pcl_detect.studies.domains.sources import own_files
from stages.common import run
from studies.domains.common import DATA


def own_copy(_: Params) -> None:
    hashes = {name: pooch.file_hash(path) for name, path in own_files().items()}
    write_json(DATA / "own_copy.json", hashes)


if __name__ == "__main__":
    run(own_copy)

"""Put the detector that the entry `starter` built into the package, able to run without torch."""

import shutil
from pathlib import Path

from pcl_detect.core.errors import exit_on_error
from pcl_detect.detector.files import CARD_FILE
from pcl_detect.detector.names import SHIPPED, STARTER
from pcl_detect.training.export.skeleton import save_with_skeleton

BUILT = Path("data/models", STARTER)

if __name__ == "__main__":
    with exit_on_error():
        save_with_skeleton(BUILT, SHIPPED / STARTER)
        shutil.copyfile(BUILT / CARD_FILE, SHIPPED / STARTER / CARD_FILE)

"""One script per DVC stage, each run as `python -m stages.<name>` from the project's root."""

import sys
from pathlib import Path

# Queued experiments run in a copy of the checkout. An installed package would make them run
# the workspace's code and cache the result under the queued code's hash.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from pcl_detect.core.process import collect_garbage_seldom

# Here, as it spares most while a stage imports its libraries.
collect_garbage_seldom()

"""`pcl`, run in the test's own process."""

import sys
from unittest.mock import patch

from pcl_detect.cli import main


def pcl(*arguments):
    """The error message, or None after success."""
    with patch.object(sys, "argv", ["pcl", *map(str, arguments)]):
        try:
            main()
        except SystemExit as end:
            return end.code or None
    return None

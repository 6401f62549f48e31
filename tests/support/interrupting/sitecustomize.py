"""With this folder on PYTHONPATH, a process signals its group just before it finishes a file.

A signal sent from outside could come after the work had ended, on a busy machine.
"""

import os
import sys
from itertools import count
from pathlib import PurePath

PATTERN, NUMBER, SIGNAL = os.environ["INTERRUPT_AT"].split()
written = count(1)


def watch(event, arguments):
    if (
        event == "os.rename"
        and PurePath(arguments[1]).match(PATTERN)
        and next(written) == int(NUMBER)
    ):
        os.killpg(os.getpgrp(), int(SIGNAL))


sys.addaudithook(watch)

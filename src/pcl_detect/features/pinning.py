"""Tying an encoder's name to one commit, since a branch can move under a stored result."""

import re
from functools import cache
from pathlib import Path

from pcl_detect.core.errors import PclError, deepest_cause
from pcl_detect.core.params import Encoder


def pinned(encoder: Encoder) -> Encoder:
    """A folder stays as it is: it counts by its files."""
    if Path(encoder.name).is_dir() or re.fullmatch("[0-9a-f]{40}", encoder.revision or ""):
        return encoder
    return encoder.model_copy(update={"revision": _commit(encoder.name, encoder.revision)})


@cache
def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import hf_hub_download

    try:
        # The Hub's cache keeps each file in a folder that is named after its commit.
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    # The Hub's client raises the errors of whichever HTTP library its release is built on.
    except Exception as error:
        raise PclError(
            f"Cannot load the model {name} ({deepest_cause(error)}). It is no folder here, and the "
            "Hugging Face Hub did not say which commit it stands at."
        ) from error

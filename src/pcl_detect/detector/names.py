"""From what a user calls a detector to its folder."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.files import read_json

MANIFEST_FILE = "detector.json"
STARTER = "starter"
SHIPPED = Path(__file__).parents[1] / "shipped"

_CARD_FILE = "README.md"
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>\S+))?", re.ASCII)


def locate(model: Path) -> Path:
    """A folder that holds a detector always wins over a name. One on the Hub is downloaded."""
    if model == Path(STARTER) and not (model / MANIFEST_FILE).is_file():
        return SHIPPED / STARTER
    if named := _on_the_hub(model):
        return _downloaded(model, **named.groupdict())
    return model


def name_of(model: Path) -> str:
    return model.as_posix() if _on_the_hub(model) else locate(model).resolve().name


def as_seen_elsewhere(model: Path) -> str:
    """What finds the same detector from another working folder, even after a branch has moved."""
    folder = locate(model)
    if named := _on_the_hub(model):
        return f"{named['repository']}@{folder.name}"
    return str(model.resolve() if folder == model else model)


def _on_the_hub(model: Path) -> re.Match[str] | None:
    """Where its first folder exists, it is a path, perhaps mistyped, and no server hears of it."""
    named = _HUB_NAME.fullmatch(model.as_posix())
    return named if named and not os.path.lexists(model.parts[0]) else None


def _downloaded(model: Path, repository: str, revision: str | None) -> Path:
    """Its folder in the Hub's cache, which is named after the commit."""
    from huggingface_hub import errors, hf_hub_download

    fetch, name = partial(hf_hub_download, repository), MANIFEST_FILE
    try:
        # The manifest comes first, so that the weights of some other model are never fetched.
        folder = Path(fetch(name, revision=revision)).parent
        for name in _listed_in(folder / MANIFEST_FILE):
            fetch(name, revision=folder.name)
    except errors.LocalEntryNotFoundError as error:
        cause = first_line(error.__cause__ or error)
        problem = f"it is not in the Hub's cache, and the Hub did not give it ({cause})"
    except errors.GatedRepoError:
        problem = "its repository is gated. Accept its terms on the Hub, and run `hf auth login`"
    except errors.RepositoryNotFoundError:
        problem = "the Hub has no such repository. For a private one, run `hf auth login`"
    except errors.RevisionNotFoundError:
        problem = f"its repository on the Hub has no revision {revision}"
    except errors.EntryNotFoundError:
        problem = f"its repository on the Hub has no {name}"
    # The Hub's client raises the errors of whichever HTTP library its release is built on.
    except Exception as error:
        problem = f"downloading it failed ({first_line(error)})"
    else:
        with suppress(errors.EntryNotFoundError):
            fetch(_CARD_FILE, revision=folder.name)
        return folder
    raise PclError(f"{model} is not a detector folder here, and {problem}.")


def _listed_in(manifest: Path) -> list[str]:
    """Nothing for a damaged manifest, which `load_manifest` reports."""
    try:
        return list(read_json(manifest)["files"])
    except (ValueError, KeyError, TypeError):
        return []

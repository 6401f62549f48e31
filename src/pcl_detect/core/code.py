"""Digests of the package's own source, as it was when the process started."""

import hashlib
import io
import sys
import tokenize
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pcl_detect.core.errors import PclError

PACKAGE = Path(__file__).parents[1]


def _name_of(path: Path) -> str:
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


_PATHS = {_name_of(path): path for path in PACKAGE.rglob("[!.]*.py")}
# Read once: a file that is edited later is not the code that this process runs.
_SOURCES = {name: path.read_bytes() for name, path in _PATHS.items()}
_confirmed: set[str] = set()


def modules_in(names: Iterable[str]) -> list[str]:
    """Each of `names` is a module, such as `features.trunk`, or a package with all its modules."""
    found = set()
    for name in names:
        if name not in _SOURCES:
            raise LookupError(f"pcl_detect has no module {name}")
        found |= {each for each in _SOURCES if f"{each}.".startswith(f"{name}.")}
    return sorted(found)


def code_digest(names: Iterable[str]) -> str:
    """Comments and blank lines do not count."""
    digests = (_digest(_SOURCES[module]) for module in modules_in(names))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def confirm_loaded(names: Iterable[str]) -> None:
    """Refuse to go on if a module was edited between the process's start and its import."""
    for module in modules_in(names):
        if module not in _confirmed and f"{PACKAGE.name}.{module}" in sys.modules:
            if _digest(_PATHS[module].read_bytes()) != _digest(_SOURCES[module]):
                raise PclError(f"{_PATHS[module]} changed while this was running. Run it again.")
            _confirmed.add(module)


def library_versions(libraries: Iterable[str]) -> dict[str, str]:
    return {library: _version(library) for library in libraries}


_version = cache(version)


@cache
def _digest(source: bytes) -> bytes:
    lines = source.decode().splitlines()
    for token in tokenize.generate_tokens(io.StringIO("\n".join(lines)).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    return hashlib.sha256("\n".join(filter(None, lines)).encode()).digest()

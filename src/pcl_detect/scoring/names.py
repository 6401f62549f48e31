"""From what a user calls a detector to its folder."""

from pathlib import Path

MANIFEST_FILE = "detector.json"
STARTER = "starter"
SHIPPED = Path(__file__).parents[1] / "shipped"


def locate(model: Path) -> Path:
    """A folder that holds a detector always wins over a name."""
    if model == Path(STARTER) and not (model / MANIFEST_FILE).is_file():
        return SHIPPED / STARTER
    return model


def name_of(model: Path) -> str:
    return locate(model).resolve().name

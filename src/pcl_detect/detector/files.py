"""The files that every detector folder has."""

MANIFEST_FILE = "detector.json"
CARD_FILE = "README.md"

"""The stages of the domain study."""

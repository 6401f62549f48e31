"""Word files: reading them, and writing a copy with comments."""

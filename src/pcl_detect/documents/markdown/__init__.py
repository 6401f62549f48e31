"""Markdown, which is turned into HTML and read as that."""

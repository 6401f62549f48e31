"""Streaming the tables that users bring, and writing them back."""

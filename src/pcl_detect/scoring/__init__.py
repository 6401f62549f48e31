"""Detector folders, and the scorers that need no training of their own."""

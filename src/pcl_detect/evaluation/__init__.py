"""Measures, their uncertainty, and plots."""

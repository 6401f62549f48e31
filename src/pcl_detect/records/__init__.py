"""What made a stored result, and whether its files are still the ones that were written."""

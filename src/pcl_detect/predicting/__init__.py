"""Scoring a user's tables and documents row by row: `pcl predict`."""

"""Detect patronizing and condescending language."""

from pcl_detect.errors import PclError

__all__ = ["PclError"]

"""Adds the package, which lies beside this file in an sdist and under ../src in a checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Package(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        own = Path(self.root, "pcl_detect")
        source = own if own.is_dir() else Path(self.root).parent / "src/pcl_detect"
        build_data["force_include"][str(source)] = "pcl_detect"

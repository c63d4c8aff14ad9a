"""With RUBBERKEY_PREBUILD=1, puts compiled code for this platform into the wheel."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# It switches on no machine, so it reads no ROM.
COMPILE = """
from rubberkey.compiler import cache
from rubberkey.compiler.native import native
from rubberkey.core.units import units

for layout in units():
    native(layout)
if cache.unkept:
    raise cache.unkept[0]
"""


def is_wanted() -> bool:
    return os.environ.get("RUBBERKEY_PREBUILD") == "1"


class Prebuild(BuildHookInterface):
    """Fills an empty cache, and gives its files to the wheel."""

    def dependencies(self) -> list[str]:
        needed = ("filelock", "numba") if is_wanted() else ()
        return [each for each in self.metadata.core.dependencies if each.startswith(needed)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not is_wanted() or version == "editable":
            return
        self._cache = TemporaryDirectory()  # which lasts until the build's process ends
        homes = [str(Path(self.root, package).parent) for package in self.build_config.packages]
        path = os.pathsep.join([*homes, *filter(None, [os.environ.get("PYTHONPATH")])])
        environment = os.environ | {"RUBBERKEY_CACHE": self._cache.name, "PYTHONPATH": path}
        subprocess.run([sys.executable, "-c", COMPILE], env=environment, check=True)
        for file in sorted(Path(self._cache.name).glob("*.bin")):
            build_data["force_include"][str(file)] = f"rubberkey/compiler/prebuilt/{file.name}"
        build_data["tag"] = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
        build_data["pure_python"] = False

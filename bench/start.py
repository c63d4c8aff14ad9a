"""Cold and warm starts, as a multiple of importing numba and pygame. Here less is better."""

import os
import shutil
import statistics
import sys
from pathlib import Path

from bench.measure import alternate, command_seconds, ratio_row

B_JACK = (sys.executable, "-m", "rubberkey", "run", "b-jack", "--wait", "D-DEAL")
IMPORTS = (sys.executable, "-c", "import numba, pygame")


def main(scratch: Path) -> None:
    cache = scratch / "cache"

    def warm() -> float:
        return command_seconds(*B_JACK, env=os.environ | {"RUBBERKEY_CACHE": str(cache)})

    def cold() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return warm()

    def imports() -> float:
        return statistics.median(command_seconds(*IMPORTS) for _ in range(3))

    for work, start, rounds in ("Cold start", cold, 3), ("Warm start", warm, 7):
        pairs = alternate(start, imports, rounds)
        taken = statistics.median(seconds for seconds, _ in pairs)
        ratio_row(
            f"{work} (time; less is better)",
            "import numba, pygame",
            [a / b for a, b in pairs],
            f"{taken:.2f} s",
        )

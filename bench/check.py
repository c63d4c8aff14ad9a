"""`rubberkey check` on 1,000 lines, as a multiple of only tokenising them. Here less is better."""

import statistics
import sys
from functools import partial
from pathlib import Path

from bench.measure import alternate, command_seconds, ratio_row

LINE = '{0} IF a>{0} THEN PRINT AT 3,a;"ok": LET a=a*1.5\n'


def main(scratch: Path) -> None:
    listing = scratch / "long.bas"
    listing.write_text("1 LET a=1\n" + "".join(LINE.format(number) for number in range(2, 1001)))
    command = partial(command_seconds, sys.executable, "-m", "rubberkey")
    command("check", listing)  # so that the core is compiled
    pairs = alternate(partial(command, "check", listing), partial(command, "info", listing), 7)
    taken = statistics.median(seconds for seconds, _ in pairs)
    ratio_row(
        "Check 1,000 lines (time; less is better)",
        "rubberkey info",
        [a / b for a, b in pairs],
        f"{taken:.2f} s",
    )

"""`zx.coverage()`: which lines of source have run."""

from typing import Any

from rubberkey.api.handle import engine_of
from rubberkey.debug.coverage import LineCounts
from rubberkey.debug.debugger import debugger_of


class LineCoverage(LineCounts):
    """How often each line of BASIC, assembly or C has begun."""

    def watch(self, zx: Any) -> None:
        """Count for another machine too: the listing that it holds, all that it loads later, and its forks.

        Args:
            zx: Another `Spectrum` or `Z80`.
        """
        debugger_of(engine_of(zx)).cover(self)

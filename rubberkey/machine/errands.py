"""Calls to compiled code that are planned in Python, and made later."""

from array import array
from collections.abc import Sequence
from typing import Any

from rubberkey.compiler.native import native
from rubberkey.machine.compiled.errands import Errands

Errand = tuple[Any, int]  # an entry of `native`, and the address of its structure


def run_together(errands: Sequence[Errand]) -> Sequence[int]:
    """In order, without the GIL. Gives their results."""
    calls = array("q", [word for entry, address in errands for word in (entry.address, address)])
    fields = array("q", (calls.buffer_info()[0], len(errands)))  # an Errands, but quicker to make
    native(Errands).run(fields.buffer_info()[0])
    return calls[1::2]

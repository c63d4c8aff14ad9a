"""The table of add-ons: all that can differ between two machines of one model.

The commands' flags, the checks of what fits, the chooser and the window's options all read it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class AddOn(NamedTuple):
    """One option of a machine, which may plug in a device."""

    name: str  # of its keyword and its field of `MachineOptions`
    title: str  # as a heading
    noun: str  # in a sentence
    values: dict[Any, str]  # each with its label; the first is what a plain machine has
    help: str
    in_snapshot: Callable[[Any], Any]  # the value that a snapshot has
    models: tuple[str, ...] = ()  # that can have another value than the first; () is all of them
    device: str | None = None  # the file in devices/ that any other value plugs in

    @property
    def default(self) -> Any:
        return next(iter(self.values))

    @property
    def flag(self) -> str:
        return self.name.replace("_", "-")

    def fits(self, model: str) -> bool:
        return not self.models or model in self.models


_FITTED = {False: "Not fitted", True: "Fitted"}
_ROWS = (
    AddOn(
        "ulaplus",
        "ULAplus",
        "ULAplus",
        _FITTED,
        "a palette of 64 colours",
        lambda snapshot: bool(snapshot.palette),
        device="ulaplus",
    ),
    AddOn(
        "ay",
        "Melodik",
        "a Melodik",
        {False: "Not fitted", "melodik": "Fitted"},
        "the 128K's sound chip, for a 16K, 48K or TC2048",
        lambda snapshot: snapshot.melodik and "melodik",
        models=("16k", "48k", "tc2048"),
        device="ay",
    ),
    AddOn(
        "late",
        "Timings",
        "late timing",
        {False: "Early", True: "Late"},
        "late timings: a warm 16K, 48K, 128K or +2 draws one T-state later",
        lambda snapshot: snapshot.late,
        models=("16k", "48k", "128k", "plus2"),
    ),
    AddOn(
        "issue",
        "Board",
        "an issue 2 board",
        {3: "Issue 3", 2: "Issue 2"},
        "the board of a 16K or 48K, which a few early games can tell apart",
        lambda snapshot: snapshot.issue,
        models=("16k", "48k"),
    ),
    AddOn(
        "kempston",
        "Kempston",
        "no Kempston",
        {True: "Fitted", False: "Not fitted"},
        "the Kempston joystick interface",
        # Many writers store "no joystick" for want of knowing better. Our own files know.
        lambda snapshot: bool(snapshot.kempston) or not snapshot.private,
    ),
    AddOn(
        "real_time_disk",
        "Disk speed",
        "real-time disks",
        {False: "Instant", True: "Real time"},
        "make even the ROM's disk routines wait for the head and the turning disk",
        lambda snapshot: False,  # only our private chunk can say otherwise
    ),
)
ADD_ONS = {row.name: row for row in _ROWS}

"""The table of add-ons: all that can differ between two machines of one model.

The commands' flags, the checks of what fits, the chooser and the window's options all read it.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Fitting(NamedTuple):
    """What one value of an add-on means."""

    noun: str  # in a sentence
    models: tuple[str, ...]  # that can have it; () is all of them
    devices: tuple[str, ...]  # the files in devices/ that it plugs in

    def fits(self, model: str) -> bool:
        return not self.models or model in self.models


class AddOn(NamedTuple):
    """One option of a machine, which may plug in a device."""

    name: str  # of its keyword and its field of `MachineOptions`
    title: str  # as a heading
    noun: str  # in a sentence
    values: dict[Any, str]  # each with its label; the first is what a plain machine has
    help: str
    # The value that a snapshot's standard fields give, and those fields for a value.
    in_snapshot: Callable[[Any], Any] = lambda snapshot: None
    to_snapshot: Callable[[Any], dict[str, Any]] = lambda value: {}
    models: tuple[str, ...] = ()  # that can have another value than the first; () is all of them
    device: str | None = None  # the file in devices/ that any true value plugs in
    fittings: Mapping[Any, Fitting] = {}  # for the values that differ in noun, models or devices

    @property
    def default(self) -> Any:
        return next(iter(self.values))

    @property
    def flag(self) -> str:
        return self.name.replace("_", "-")

    def fitting(self, value: Any) -> Fitting:
        models = () if value == self.default else self.models
        devices = (self.device,) if self.device and value else ()
        return self.fittings.get(value) or Fitting(self.noun, models, devices)


_WITHOUT_AY = "16k", "48k", "tc2048"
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
        "Added AY",
        "a Melodik",
        {False: "Not fitted", "melodik": "Melodik", "turbosound": "TurboSound"},
        "a Melodik is the 128K's sound chip for a 16K, 48K or TC2048, and TurboSound is two of them",
        lambda snapshot: snapshot.melodik and "melodik",
        lambda value: {"melodik": bool(value)},
        models=_WITHOUT_AY,
        device="ay",
        fittings={
            "turbosound": Fitting(
                "TurboSound",
                (*_WITHOUT_AY, "128k", "plus2", "plus2a", "plus3", "pentagon"),
                ("ay", "turbosound"),
            )
        },
    ),
    AddOn(
        "late",
        "Timings",
        "late timing",
        {False: "Early", True: "Late"},
        "late timings: a warm 16K, 48K, 128K or +2 draws one T-state later",
        lambda snapshot: snapshot.late,
        lambda value: {"late": value},
        models=("16k", "48k", "128k", "plus2"),
    ),
    AddOn(
        "issue",
        "Board",
        "an issue 2 board",
        {3: "Issue 3", 2: "Issue 2"},
        "the board of a 16K or 48K, which a few early games can tell apart",
        lambda snapshot: snapshot.issue,
        lambda value: {"issue": value},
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
        lambda value: {"kempston": value},
    ),
    AddOn(
        "mouse",
        "Mouse",
        "a Kempston mouse",
        _FITTED,
        "a Kempston mouse",
        lambda snapshot: snapshot.mouse,
        lambda value: {"mouse": value},
        device="mouse",
    ),
    AddOn(
        "printer",
        "ZX Printer",
        "no ZX Printer",
        {True: "Fitted", False: "Not fitted"},
        "the ZX Printer, for LPRINT, LLIST and COPY",
        lambda snapshot: snapshot.printer,
        lambda value: {"printer": value},
        device="printer",
    ),
    AddOn(
        "real_time_disk",
        "Disk speed",
        "real-time disks",
        {False: "Instant", True: "Real time"},
        "make even the ROM's disk routines wait for the head and the turning disk",
    ),
)
ADD_ONS = {row.name: row for row in _ROWS}

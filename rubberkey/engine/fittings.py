"""Hardware that a program writes to, and which is not there."""

from typing import Any, NamedTuple

from rubberkey.machine.compiled import addressing
from rubberkey.machine.machine import Machine
from rubberkey_ula.models import MODELS


class Fitting(NamedTuple):
    title: str
    devices: tuple[str, ...]  # any of which will do
    harm: int  # of going without, on the scale of trial.py; 0 if programs mostly just look for it
    add_on: tuple[str, Any] | None = None  # the field of a Board that plugs it in, and the value

    @property
    def models(self) -> list[str]:
        """Those that have it built in, the plainest first."""
        return [name for name, model in MODELS.items() if {*self.devices} & {*model.devices}]

    @property
    def option(self) -> str | None:
        if self.models:
            return f"--model {self.models[0]}"
        return self.add_on and f"--{self.add_on[0]}"


_FITTINGS = {
    addressing.PAGING: Fitting("the 128K's memory", ("paging_128", "gate_array", "paging_pentagon"), 30),
    addressing.TIMEX_SCREEN: Fitting("the Timex's screen modes", ("scld",), 20),
    addressing.TIMEX_AY: Fitting("the 2068's sound chip", ("ay_2068",), 11),
    addressing.ULAPLUS: Fitting("ULAplus", ("ulaplus",), 13, ("ulaplus", True)),
    addressing.AY: Fitting("the 128K's sound chip", ("ay",), 12, ("ay", "melodik")),
    addressing.PLUS3_PAGING: Fitting("the +2A's paging port", ("gate_array",), 0),
    addressing.NEXT: Fitting("the Spectrum Next's registers", (), 0),
}


def missed(machine: Machine) -> list[Fitting]:
    """Since it was switched on, the worst first."""
    writes, fitted = machine.core.writes_to, {*machine.board.devices}
    found = [each for kind, each in _FITTINGS.items() if writes[kind] and fitted.isdisjoint(each.devices)]
    return sorted(found, key=lambda fitting: -fitting.harm)

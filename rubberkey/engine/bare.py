"""A bare Z80's engine."""

from rubberkey.core.user_devices import ASKING
from rubberkey.engine.engine import Engine, Listing
from rubberkey.engine.inputs import Input, SetCpu
from rubberkey.engine.stop import Stop
from rubberkey.errors import UsageError
from rubberkey.machine.bare import BareMachine
from rubberkey.machine.machine import Checkpoint
from rubberkey.machine.user_devices import UserDevice
from rubberkey.symbols.table import Symbols

_LINES = {"int_line", "int_byte", "nmi_line"}
_NO_REPLAY = "no history can be kept with functions for ports or memory: going back would call them again"


class BareEngine(Engine):
    """An engine that also refuses what a user's function cannot safely do in the middle of a run."""

    machine: BareMachine
    symbols = Symbols(rom_end=0)

    def require_rest(self) -> None:
        if self.machine.link.activity:
            raise UsageError(
                "a function for a port or memory cannot run, load or rebuild the CPU that called it"
            )

    def run_until(self, clock: int, with_scripts: bool = True) -> Stop | None:
        self.require_rest()
        return super().run_until(clock, with_scripts)

    def run_to_halt(self, clock: int) -> Stop | None:
        """As `run_until`, but a HALT also ends it, unless an interrupt is waiting to end that."""
        self.require_rest()
        self.machine.stops_at_halt = True
        try:
            return self.run_until(clock)
        finally:
            self.machine.stops_at_halt = False

    def apply(self, given: Input) -> None:
        if (
            self.machine.link.activity == ASKING
            and isinstance(given, SetCpu)
            and given.fields.keys() - _LINES
        ):
            raise UsageError("a function that answers a read cannot set registers")
        super().apply(given)

    def restart(self, checkpoint: Checkpoint, listing: Listing | None) -> None:
        self.require_rest()
        super().restart(checkpoint, listing)

    def attach(self, device: UserDevice) -> None:
        self.require_rest()
        if self.history.budget:
            raise UsageError(_NO_REPLAY)
        self.machine.attach(device)

    def keep_history(self, budget: int) -> None:
        if budget and self.machine.devices:
            raise UsageError(_NO_REPLAY)
        super().keep_history(budget)

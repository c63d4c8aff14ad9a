"""What runs a machine's instructions for the engine. The debugger puts its own in this one's place."""

from collections.abc import Callable
from typing import Any

from rubberkey.core.probe import HALTED
from rubberkey.engine.stop import Stop
from rubberkey.machine.machine import Machine


class Driver:
    """Runs the machine plainly, with nothing to stop it."""

    enter: Callable[[int], int] | None = None  # another build of the core

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def run(self, clock: int) -> Stop | None:
        """Run to `clock`. Return a `Stop` if the run ended sooner."""
        return self.stop_for(self.machine.run_until(clock, 0, self.enter))

    def stop_for(self, reason: int) -> Stop | None:
        return Stop("halt", self.machine.core.pc) if reason == HALTED else None

    def nmi(self, stoppable: bool) -> Stop | None:
        self.machine.nmi()
        return None

    def equip_fork(self, engine: Any) -> None:
        """Give a new fork's engine whatever it should inherit."""

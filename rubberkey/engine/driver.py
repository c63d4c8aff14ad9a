"""What runs a machine's instructions for the engine. The debugger puts its own in this one's place."""

from typing import Any

from rubberkey.engine.stop import Stop
from rubberkey.machine.machine import Machine


class Driver:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def run(self, clock: int) -> Stop | None:
        """None unless it stops before `clock`."""
        self.machine.run_until(clock)
        return None

    def nmi(self, stoppable: bool) -> Stop | None:
        self.machine.nmi()
        return None

    def equip_fork(self, engine: Any) -> None:
        """Give a new fork's engine whatever it should inherit."""

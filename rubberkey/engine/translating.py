"""Translates a program's hot code ahead of time."""

from collections.abc import Callable

from rubberkey.machine.machine import Machine


def translate(machine: Machine, frames: int) -> None:
    """The code that a copy runs in so many frames. The machine itself stays where it is."""

    def rehearse(enter: Callable[[int], int]) -> None:
        twin = machine.fork()
        twin.run_until(twin.clock + frames * twin.frame_length, enter=enter)

    machine.translator.translate(rehearse)

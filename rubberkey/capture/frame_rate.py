"""How long a frame lasts in a video, in real seconds."""

from fractions import Fraction

from rubberkey.machine.machine import Machine


def frame_seconds(machine: Machine) -> Fraction:
    return Fraction(machine.model.timing.frame, machine.model.timing.clock)

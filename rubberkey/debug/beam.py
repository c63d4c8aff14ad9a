"""The position of the TV beam, and the picture part-way through a frame."""

import numpy as np
from numpy.typing import NDArray

from rubberkey.engine.inputs import Idle
from rubberkey.machine import output
from rubberkey.machine.machine import Machine

_WIDTH, _HEIGHT = output.SIZE
_LEFT, _TOP = (_WIDTH - 256) // 2, (_HEIGHT - 192) // 2
_TRAIL, _SPOT = (255, 128, 0), (255, 255, 255)


def beam_at(machine: Machine) -> tuple[int, int]:
    """The beam's x and y in the picture, which it may be outside. It draws two pixels in a T-state."""
    timing = machine.model.timing
    y, along = divmod(machine.core.t - timing.first_pixel + _LEFT // 2, timing.line)
    return 2 * along, y + _TOP


def picture_so_far(machine: Machine) -> NDArray[np.uint8]:
    """This frame as far as the beam, which is marked, and then the last frame, dimmed."""
    twin, (x, y) = machine.fork(), beam_at(machine)
    pixels = output.picture(twin.core)
    pixels -= pixels // 3
    if y >= 0:
        Idle(0).apply(twin)
        drawn = y * _WIDTH + min(x, _WIDTH)
        pixels.reshape(-1, 3)[:drawn] = output.picture(twin.core).reshape(-1, 3)[:drawn]
    row = min(max(y, 0), _HEIGHT - 1)  # out of sight, it is a dashed line at the edge
    pixels[row, :: 1 if row == y else 4] = _TRAIL
    if row == y:
        x = min(x, _WIDTH - 1)
        pixels[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3] = _TRAIL
        pixels[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2] = _SPOT
    return pixels

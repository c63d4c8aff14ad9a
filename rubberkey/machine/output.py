"""Asks the compiled renderer for a machine's picture and sound."""

import ctypes
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubberkey.compiler.native import native
from rubberkey.machine.compiled.bus import Bus
from rubberkey.machine.compiled.renderer import Renderer
from rubberkey_ula.picture import FLASH_FRAMES, SPARE_BYTES
from rubberkey_ula.sound import MOST_SAMPLES

SIZE, FULL_SIZE = (320, 240), (352, 288)

_address_of = ctypes.addressof
_view: Any = ctypes.c_char.from_buffer  # the quickest way to an array's address


class _Workspace(threading.local):
    """Scratch memory. Compiled code runs without the GIL, so each thread has its own."""

    def __init__(self) -> None:
        self.renderer = renderer = Renderer()
        self.address = ctypes.addressof(renderer)
        # The pointer fields as plain addresses, which are much quicker to set.
        self.ula, self.pixels, self.samples = (
            ctypes.c_void_p.from_buffer(part, field.offset)
            for part, field in (
                (renderer, Renderer.ula),
                (renderer.viewport, type(renderer.viewport).pixels),
                (renderer.mixer, type(renderer.mixer).samples),
            )
        )
        self.viewport = renderer.viewport


_workspace = _Workspace()
_ULA = Bus.ula.offset


def settle_picture(core: Bus) -> None:
    """Fix what the beam has drawn so far, before the screen is changed from outside."""
    work = _workspace
    work.ula.value = _address_of(core) + _ULA
    work.renderer.now = core.t
    native(Renderer).sample(work.address)


def picture(core: Bus, size: tuple[int, int] = SIZE, other_flash_phase: bool = False) -> NDArray[np.uint8]:
    """The middle of the last completed frame."""
    settle_picture(core)
    width, height = size
    pixels = np.empty(height * width * 3 + SPARE_BYTES, np.uint8)
    work = _workspace
    work.pixels.value = _address_of(_view(pixels))
    viewport = work.viewport
    viewport.columns, viewport.rows = width // 8, height
    viewport.flash = (max(core.ula.frame - 1, 0) // FLASH_FRAMES + other_flash_phase) & 1
    native(Renderer).paint(work.address)
    return pixels[:-SPARE_BYTES].reshape(height, width, 3)


def sound(core: Bus) -> NDArray[np.int16]:
    samples = np.empty(MOST_SAMPLES, np.int16)
    work = _workspace
    work.ula.value = _address_of(core) + _ULA
    work.samples.value = _address_of(_view(samples))
    return samples[: native(Renderer).mix(work.address)]

"""Asks the compiled renderer for a machine's picture and sound."""

from __future__ import annotations

import ctypes
import threading
from typing import Any, TypeAlias

from rubberkey.compiler.native import native
from rubberkey.core.bus import Bus
from rubberkey.core.renderer import Renderer, WideRenderer
from rubberkey.machine.work_queue import NativeCall
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_ula.picture import FLASH_FRAMES
from rubberkey_ula.sound import MONO, MOST_SAMPLES, STEREO
from rubberkey_ula.wide_picture import HI_RES

Pixels: TypeAlias = "NDArray[np.uint8]"
SIZE, FULL_SIZE = (320, 240), (352, 288)

_address_of = ctypes.addressof
_view: Any = ctypes.c_char.from_buffer  # the quickest way to an array's address


_ULA, _NOW = Bus.ula.offset, Bus.t.offset


class Workspace:
    """The renderer's scratch memory. It serves one machine until the calls that it gave have been made."""

    def __init__(self) -> None:
        self.renderer = renderer = Renderer()
        self.address = ctypes.addressof(renderer)
        # The pointer fields as plain addresses, which are much quicker to set.
        self.ula, self.now, self.pixels, self.channels, self.samples = (
            ctypes.c_void_p.from_buffer(part, field.offset)
            for part, field in (
                (renderer, Renderer.ula),
                (renderer, Renderer.now),
                (renderer.viewport, type(renderer.viewport).pixels),
                (renderer.viewport, type(renderer.viewport).channels),
                (renderer.mixer, type(renderer.mixer).samples),
            )
        )
        self.viewport, self.mixer = renderer.viewport, renderer.mixer

    def sampling(self, core: Bus) -> NativeCall:
        address = _address_of(core)
        self.ula.value, self.now.value = address + _ULA, address + _NOW
        self._entries = native(WideRenderer if core.ula.has_tints else Renderer)
        return self._entries.sample, self.address

    def painting(self, size: tuple[int, int], flash: int, doubled: int, pixels: Pixels) -> NativeCall:
        """The call that draws the pixels, to be made after that of `sampling`."""
        self.pixels.value = self.channels.value = _address_of(_view(pixels))
        viewport = self.viewport
        viewport.columns, viewport.rows = size[0] // 8, size[1]
        viewport.doubled, viewport.flash = doubled, flash
        return self._entries.paint, self.address


class _PerThread(Workspace, threading.local):
    """A workspace for each thread, since compiled code runs without the GIL."""


_workspace = _PerThread()


def flash_phase(frame: int) -> int:
    """The FLASH phase of the picture that was completed before this frame."""
    return max(frame - 1, 0) // FLASH_FRAMES & 1


def is_plain(core: Bus) -> bool:
    """Whether `ula.cells` are all there is to the picture: no Timex mode or palette can change it."""
    return not core.ula.has_tints


def settle_picture(core: Bus) -> None:
    """Fix what the beam has drawn so far, before the screen is changed from outside."""
    sample, address = _workspace.sampling(core)
    sample(address)


def picture(core: Bus, size: tuple[int, int] = SIZE, other_flash_phase: bool = False) -> Pixels:
    """The middle of the last completed frame."""
    return _paint(core, size, other_flash_phase, 0)


def wide_picture(core: Bus, size: tuple[int, int] = SIZE) -> Pixels:
    """The picture with twice as many pixels across, which the Timex's hi-res mode needs."""
    if is_plain(core):
        return picture(core, size).repeat(2, axis=1)
    return _paint(core, size, False, 1)


def is_hi_res(core: Bus) -> bool:
    return bool(core.ula.screen_mode & HI_RES)


def _paint(core: Bus, size: tuple[int, int], other_flash_phase: bool, doubled: int) -> Pixels:
    settle_picture(core)
    pixels = np.empty((size[1], size[0] << doubled, 3), np.uint8)
    flash = flash_phase(core.ula.frame) ^ other_flash_phase
    paint, address = _workspace.painting(size, flash, doubled, pixels)
    paint(address)
    return pixels


def sound(core: Bus, gains: int = MONO) -> NDArray[np.int16]:
    samples = np.empty(MOST_SAMPLES, np.int16)
    work = _workspace
    work.ula.value = _address_of(core) + _ULA
    work.samples.value = _address_of(_view(samples))
    work.mixer.gains = gains
    return samples[: native(Renderer).mix(work.address)]


def stereo_sound(core: Bus, layout: str) -> NDArray[np.int16]:
    """Samples as n x 2. `layout` is a key of STEREO, and names the AY's channels from left to right."""
    return np.stack([sound(core, gains) for gains in STEREO[layout]], axis=1)

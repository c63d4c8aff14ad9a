"""Asks the compiled renderer for a machine's picture and sound."""

from __future__ import annotations

import ctypes
import threading
from functools import cache
from typing import Any, TypeAlias

from rubberkey.compiler.native import native
from rubberkey.core.bus import Bus
from rubberkey.core.renderer import Renderer, WideRenderer
from rubberkey.machine.work_queue import NativeCall
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_ula.canvas import Shown
from rubberkey_ula.picture import Viewport
from rubberkey_ula.sound import MONO, MOST_SAMPLES, STEREO
from rubberkey_ula.wide_picture import HI_RES

Pixels: TypeAlias = "NDArray[np.uint8]"
Size: TypeAlias = tuple[int, int]  # width and height
SIZE, FULL_SIZE = (320, 240), (352, 288)

_address_of = ctypes.addressof
_view: Any = ctypes.c_char.from_buffer  # the quickest way to an array's address


class Workspace:
    """The renderer's scratch memory. It serves one machine until the calls that it gave have been made."""

    def __init__(self) -> None:
        self.renderer = renderer = Renderer()
        self.address = ctypes.addressof(renderer)
        # The pointer fields as plain addresses, which are much quicker to set.
        self.bus, self.pixels, self.channels = (
            ctypes.c_void_p.from_buffer(part, field.offset)
            for part, field in (
                (renderer, Renderer.bus),
                (renderer.viewport, Viewport.pixels),
                (renderer.viewport, Viewport.channels),
            )
        )
        self.viewport = renderer.viewport

    def sampling(self, core: Bus) -> NativeCall:
        """The call that brings `ula.cells` up to date."""
        self.bus.value = _address_of(core)
        return native(WideRenderer if core.ula.has_tints else Renderer).sample, self.address

    def drawing(self, core: Bus, size: Size, pixels: Pixels, doubled: int = 0) -> NativeCall:
        """The call that does that, and then draws all the pixels."""
        self.bus.value = _address_of(core)
        self.aim_at(size, pixels, doubled)
        return native(WideRenderer if core.ula.has_tints else Renderer).draw, self.address

    def aim_at(self, size: Size, pixels: Pixels, doubled: int = 0) -> None:
        self.pixels.value = self.channels.value = _address_of(_view(pixels))
        viewport = self.viewport
        viewport.columns, viewport.rows, viewport.doubled = size[0] // 8, size[1], doubled


class _Canvas(Workspace):
    """A workspace that keeps its last plain picture, whichever machine that came from."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.kept, self.refresh = np.zeros((size[1], size[0], 3), np.uint8), native(Renderer).refresh
        self.renderer.shown = ctypes.pointer(Shown())
        self.aim_at(size, self.kept)


class _MixingDesk(Workspace):
    """A workspace with room for a frame's samples."""

    def __init__(self) -> None:
        super().__init__()
        self.kept, self.mix = np.empty(MOST_SAMPLES, np.int16), native(Renderer).mix
        self.mixer = self.renderer.mixer
        self.mixer.samples = self.kept.ctypes.data_as(ctypes.POINTER(ctypes.c_int16))


class _PerThread(threading.local):
    """Scratch memory for each thread, since compiled code runs without the GIL."""

    def __init__(self) -> None:
        self.workspace = Workspace()
        self.canvas, self.mixing_desk = cache(_Canvas), cache(_MixingDesk)  # made when they are first wanted


_thread = _PerThread()


def is_plain(core: Bus) -> bool:
    """Whether `ula.cells` are all there is to the picture: no Timex mode or palette can change it."""
    return not core.ula.has_tints


def settle_picture(core: Bus) -> None:
    """Fix what the beam has drawn so far, before the screen is changed from outside."""
    sample, address = _thread.workspace.sampling(core)
    sample(address)


def picture(core: Bus, size: Size = SIZE, other_flash_phase: bool = False) -> Pixels:
    """The middle of the last completed frame."""
    if core.ula.has_tints:
        return _tinted(core, size, other_flash_phase, 0)
    canvas = _thread.canvas(size)
    canvas.bus.value, canvas.renderer.other_flash_phase = _address_of(core), other_flash_phase
    canvas.refresh(canvas.address)
    return canvas.kept.copy()


def wide_picture(core: Bus, size: Size = SIZE) -> Pixels:
    """The picture with twice as many pixels across, which the Timex's hi-res mode needs."""
    if is_plain(core):
        return picture(core, size).repeat(2, axis=1)
    return _tinted(core, size, False, 1)


def is_hi_res(core: Bus) -> bool:
    return bool(core.ula.screen_mode & HI_RES)


def _tinted(core: Bus, size: Size, other_flash_phase: bool, doubled: int) -> Pixels:
    pixels, work = np.empty((size[1], size[0] << doubled, 3), np.uint8), _thread.workspace
    work.renderer.other_flash_phase = other_flash_phase
    draw, address = work.drawing(core, size, pixels, doubled)
    draw(address)
    return pixels


def sound(core: Bus, gains: int = MONO) -> NDArray[np.int16]:
    desk = _thread.mixing_desk()
    desk.bus.value, desk.mixer.gains = _address_of(core), gains
    return desk.kept[: desk.mix(desk.address)].copy()


def stereo_sound(core: Bus, layout: str) -> NDArray[np.int16]:
    """Samples as n x 2. `layout` is a key of STEREO, and names the AY's channels from left to right."""
    return np.stack([sound(core, gains) for gains in STEREO[layout]], axis=1)

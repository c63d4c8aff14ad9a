"""The picture of the screen's memory as it is now, which the beam has yet to draw."""

from __future__ import annotations

from typing import TypeAlias

from rubberkey.core.bus import Bus
from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_ula.state import BORDER_COLUMNS, BORDER_ROWS, COLUMNS, ROWS
from rubberkey_ula.wide_picture import HI_COLOUR, HI_RES

# By plane, character row, line and column. The planes are those of `Cells`, and then of any `Tints`.
Frame: TypeAlias = "NDArray[np.uint8]"
Places: TypeAlias = "NDArray[np.bool_]"  # by character row and column, with a line axis of one
_BITMAP, _ATTRIBUTES, _COLOURS = slice(0, 1), slice(1, 2), slice(1, None)
_PAPER = slice(BORDER_ROWS // 8, -BORDER_ROWS // 8), slice(None), slice(BORDER_COLUMNS, -BORDER_COLUMNS)


def pictured(machine: Machine, shows_memory: bool) -> Bus:
    """The core to give to `output.picture`: the machine's own, or a copy whose last frame is the memory.

    Memory cannot hold stripes or multicolour, so those are kept from the last frame if the next has them too.
    """
    if not shows_memory:
        return machine.core
    core = machine.fork().core
    last = _last_frame(core)
    core.ula.sampled_until[0] = core.ula.sampled_until[1] = 0  # so it is all read again, with an empty log
    now = _last_frame(core)
    if (last[_COLOURS] != now[_COLOURS]).any():
        _keep_effects(now, last, _next_frame(machine), bool(core.ula.screen_mode & (HI_COLOUR | HI_RES)))
        for stored, planes in zip(_stores(core), (now[:2], now[2:]), strict=False):
            stored[:] = planes
    return core


def _stores(core: Bus) -> list[Frame]:
    ula = core.ula
    parts = (ula.cells, ula.tints) if ula.has_tints else (ula.cells,)
    half = (ula.frame - 1) & 1
    return [np.frombuffer(part[half], np.uint8).reshape(-1, ROWS // 8, 8, COLUMNS) for part in parts]


def _last_frame(core: Bus) -> Frame:
    output.settle_picture(core)
    return np.concatenate(_stores(core))


def _next_frame(machine: Machine) -> Frame:
    """The first whose paper is all drawn after this moment."""
    twin = machine.fork()
    frames = 1 if machine.core.t < machine.model.timing.first_pixel else 2
    twin.run_until((machine.ula.frame + frames) * machine.frame_length)
    return _last_frame(twin.core)


def _keep_effects(now: Frame, last: Frame, following: Frame, has_fine_attributes: bool) -> None:
    """The shapes stay those in memory, so the picture never contradicts the text."""
    is_border = np.ones(now.shape[1:], np.bool_)
    is_border[_PAPER] = False
    borders = [frame[:, is_border] for frame in (last, following)]
    if all((border != border[:, :1]).any() for border in borders):
        now[:, is_border] = borders[0]

    # Where only the colours differ from memory's, a palette is being changed as the beam goes down.
    has_effect = _same(last, following) & _same(last[_ATTRIBUTES], now[_ATTRIBUTES])
    if not has_fine_attributes:
        has_effect |= _is_multicolour(last) & _is_multicolour(following)
    for frame in following, last:
        np.copyto(now, frame, where=has_effect & _same(frame[_BITMAP], now[_BITMAP]) & ~is_border)


def _same(one: Frame, other: Frame) -> Places:
    return np.asarray((one == other).all(axis=(0, 2)))[:, None]


def _is_multicolour(frame: Frame) -> Places:
    return ~_same(frame[_COLOURS], frame[_COLOURS, :, :1])

"""Allocates a core's memory without touching it, and copies it without the parts that are not in use."""

import ctypes
import mmap
import re
from functools import cache
from typing import Any, TypeVar, cast

from rubberkey.core.bus import Bus
from rubberkey.core.probe import NO_LINE, NOWHERE, Probe
from rubberkey_ula.drive import Drive
from rubberkey_ula.hardware import STORES, Hardware
from rubberkey_ula.logs import log_start
from rubberkey_ula.paging import PAGE
from rubberkey_ula.state import LOG_LENGTH, Cells, Change, Tints, Ula

Layout = TypeVar("Layout", bound="ctypes.Structure | ctypes.Array[Any]")
Image = tuple[tuple[int, bytes], ...]  # offsets, and what is there

_MEMORY, _CELLS, _CHANGES, _SOUND = (
    Bus.ula.offset + field.offset for field in (Ula.memory, Ula.cells, Ula.changes, Ula.sound_events)
)
_CELLS_SIZE, _CHANGE_SIZE, _EVENT_SIZE = ctypes.sizeof(Cells), ctypes.sizeof(Change), 4
_TINTS, _TINTS_SIZE = Bus.ula.offset + Ula.tints.offset, ctypes.sizeof(Tints)
_BUS_SIZE = ctypes.sizeof(Bus)
_AFTER_ULA = Bus.ula.offset + ctypes.sizeof(Ula)
_DISK = Bus.ula.offset + Hardware.drive.offset + Drive.tracks.offset
_DRIVE_B = Bus.ula.offset + Hardware.drive_b.offset
_STORES = [(Bus.ula.offset + getattr(Hardware, name).offset, store.used) for name, store in STORES.items()]
_DEVICES = _AFTER_ULA, _DISK - _AFTER_ULA


def allocate(layout: type[Layout]) -> Layout:
    """Zeroed pages that cost nothing until they are used."""
    return cast(Layout, layout.from_buffer(mmap.mmap(-1, ctypes.sizeof(layout), access=mmap.ACCESS_COPY)))


def new_probe() -> Probe:
    """One that looks for nothing."""
    probe = allocate(Probe)
    probe.out_depth, probe.line = NOWHERE, NO_LINE
    return probe


def device_spans(core: Bus) -> list[tuple[int, int]]:
    """The offsets and sizes of all that a program can depend on, but for memory and the disk."""
    head_b = [(_DRIVE_B, Drive.tracks.offset)] * core.ula.cable.is_fitted
    return [*_fixed_spans(0), *_own_spans(core), *head_b]


def disk_span(core: Bus) -> tuple[int, int]:
    return _DISK, Drive.data.offset - Drive.tracks.offset + core.ula.drive.size


def drive_b_span(core: Bus) -> tuple[int, int]:
    """The drive, with any disk."""
    size = core.ula.drive_b.size
    return _DRIVE_B, Drive.data.offset + size if size else Drive.tracks.offset


def _own_spans(core: Bus) -> list[tuple[int, int]]:
    """The fields that a bare Z80 adds."""
    return [(_BUS_SIZE, size)] if (size := ctypes.sizeof(core) - _BUS_SIZE) else []


@cache
def _fixed_spans(used_pages: int) -> tuple[tuple[int, int], ...]:
    runs = re.finditer("1+", f"{used_pages:b}"[::-1])
    return (0, _MEMORY), _DEVICES, *((_MEMORY + run.start() * PAGE, len(run[0]) * PAGE) for run in runs)


def _spans(core: Bus) -> list[tuple[int, int]]:
    ula = core.ula
    spans = [*_fixed_spans(ula.used_pages), *_own_spans(core)]
    if core.printed.length:
        spans.append((Bus.printed_text.offset, core.printed.length))
    if ula.drive.size:
        spans.append(disk_span(core))
    if ula.cable.is_fitted:
        spans.append(drive_b_span(core))
    for offset, used in _STORES:
        if size := used(ula):
            spans.append((offset, size))
    for half in range(2):
        if ula.sampled_until[half]:
            spans.append((_CELLS + half * _CELLS_SIZE, _CELLS_SIZE))
            if ula.has_tints:
                spans.append((_TINTS + half * _TINTS_SIZE, _TINTS_SIZE))
    for end in ula.log_ends[:]:
        if count := end - (start := log_start(end)):
            spans.append((_CHANGES + start * _CHANGE_SIZE, count * _CHANGE_SIZE))
    for quarter, count in enumerate(ula.sound_counts[:]):
        if count:
            spans.append((_SOUND + quarter * LOG_LENGTH * _EVENT_SIZE, count * _EVENT_SIZE))
    return spans


def copy(target: Bus, source: Bus) -> None:
    to, origin = ctypes.addressof(target), ctypes.addressof(source)
    for offset, size in _spans(source):
        ctypes.memmove(to + offset, origin + offset, size)


def dump(core: Bus) -> Image:
    origin = ctypes.addressof(core)
    return tuple((offset, ctypes.string_at(origin + offset, size)) for offset, size in _spans(core))


def restore(core: Bus, image: Image) -> None:
    for offset, data in image:
        ctypes.memmove(ctypes.addressof(core) + offset, data, len(data))

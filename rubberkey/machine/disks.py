"""Puts a +3 or TR-DOS disk into the drive, reads it back, and keeps the controller in snapshots."""

import ctypes
from base64 import b64decode
from dataclasses import replace
from typing import Any

import rubberkey_roms as roms
from rubberkey.machine.machine import Machine
from rubberkey_media import limits
from rubberkey_media.disk import dsk
from rubberkey_media.disk.disk import PLUS_3, TR_DOS, Disk, Sector, Tracks
from rubberkey_media.errors import MediaError
from rubberkey_ula.devices import beta, upd765
from rubberkey_ula.drive import CAPACITY, MOST_SECTORS, Drive, SectorEntry
from rubberkey_ula.models import MODELS, Model
from rubberkey_ula.paging import PAGE, rom_place

_CONTROLLERS = {"upd765": PLUS_3, "beta": TR_DOS}
_FIRST_BYTE = 256  # so that even an unformatted disk has a size
_TABLES = Drive.data.offset - Drive.tracks.offset  # the tracks and the buffer, which come before the data
MOST_CONTENTS = _TABLES + CAPACITY


def _controller(model: Model) -> str | None:
    return next((name for name in _CONTROLLERS if name in model.devices), None)


def rom_for(disk: Disk, model: Model) -> bytes:
    """Whatever ROM the disk needs beyond the model's own. Refuses a disk that does not fit."""
    if _CONTROLLERS.get(_controller(model) or "") != disk.model:
        raise MediaError(f"this disk is for the {MODELS[disk.model].title}, not the {model.title}")
    return roms.genuine(("trdos.rom",)) if disk.model == TR_DOS else b""


def insert(machine: Machine, disk: Disk | None, rom: bytes = b"") -> None:
    drive = machine.ula.drive
    drive.size = 0
    _end_transfer(machine)
    if rom:
        beta.fit_rom(machine.ula, rom)
    if disk is None:
        return
    ctypes.memset(ctypes.addressof(drive) + Drive.tracks.offset, 0, _TABLES)
    data = bytearray(_FIRST_BYTE)
    for (cylinder, side), sectors in disk.tracks.items():
        track = drive.tracks[2 * cylinder + side]
        track.count = len(sectors)
        for index, sector in enumerate(sectors):
            track.sectors[index] = SectorEntry(*sector[:4], sector.faults, len(data), len(sector.data))
            data += sector.data
    memoryview(drive.data).cast("B")[: len(data)] = data
    drive.size = len(data)


def _end_transfer(machine: Machine) -> None:
    """Stop the controller, lest it reach an empty drive's tracks, which no copy has, or the next disk."""
    if (name := _controller(machine.model)) == "beta":
        beta.lose_disk(machine.ula.beta)
    elif name:
        upd765.lose_disk(machine.ula.upd765)


def fit_tr_dos(machine: Machine, paged_in: bool) -> list[str]:
    """Fit TR-DOS's ROM for a snapshot that has a Beta 128. Gives any warning."""
    try:
        beta.fit_rom(machine.ula, roms.genuine(("trdos.rom",)))
    except roms.RomError:
        if paged_in:
            raise
        return ["TR-DOS's ROM was not found, so the Beta 128 is left out; see `rubberkey roms`"]
    beta.page(machine.ula, paged_in)
    return []


def in_drive(machine: Machine) -> Disk | None:
    """The disk as it is now, with whatever has been written."""
    drive, controller = machine.ula.drive, _controller(machine.model)
    if not (drive.size and controller):
        return None
    data = memoryview(drive.data).cast("B")
    tracks: Tracks = {
        divmod(number, 2): tuple(
            Sector(s.c, s.h, s.r, s.n, bytes(data[s.start :][: s.length]), s.faults)
            for s in track.sectors[: track.count]
        )
        for number, track in enumerate(drive.tracks)
        if track.count
    }
    return Disk(_CONTROLLERS[controller], tracks)


def carry(source: Machine, target: Machine) -> None:
    """Move the disk to another machine, as it stays in the drive through a reset."""
    rom = bytes(source.memory[rom_place(beta.ROM) :][:PAGE]) if source.ula.beta.has_rom else b""
    insert(target, None, rom)
    _fill(target.ula.drive, contents(source))
    target.ula.drive.writes = source.ula.drive.writes


def contents(machine: Machine) -> bytes:
    """The disk just as the drive holds it, even with a track half formatted. Empty with no disk."""
    drive = machine.ula.drive
    if not drive.size:
        return b""
    return ctypes.string_at(ctypes.addressof(drive) + Drive.tracks.offset, _TABLES + drive.size)


def _fill(drive: Drive, held: bytes) -> None:
    if held and not _TABLES < len(held) <= MOST_CONTENTS:
        raise ValueError("no disk has that size")
    ctypes.memmove(ctypes.addressof(drive) + Drive.tracks.offset, held, len(held))
    drive.size = len(held) - _TABLES if held else 0


def _check_tracks(drive: Drive) -> None:
    counts = [track.count for track in drive.tracks]
    if max(counts) > MOST_SECTORS or any(counts[2 * limits.DISK_CYLINDERS :]):
        raise ValueError("too many sectors or tracks")
    if sum(sector.length for track in drive.tracks for sector in track.sectors[: track.count]) > drive.size:
        raise ValueError("the sectors are larger than the disk")


def stored(machine: Machine) -> dict[str, Any] | None:
    """The head and the controller, for a snapshot's private data."""
    name, ula = _controller(machine.model), machine.ula
    if name is None:
        return None
    chip = getattr(ula, name)
    values = {field: getattr(chip, field) for field, _ in type(chip)._fields_}
    return {
        "head": [ula.drive.cylinder, ula.drive.next_sector],
        "double_stepped": ula.drive.double_stepped,
        "counts": [ula.drive.transfers, ula.drive.writes],
        "paged_in": bool(ula.overlay),
        "controller": {key: value if isinstance(value, int) else [*value] for key, value in values.items()},
    }


def restore(machine: Machine, state: dict[str, Any], held: bytes) -> None:
    """Put back what `stored` and `contents` gave. The controllers mask every index, so any number is safe."""
    name, ula, values = _controller(machine.model), machine.ula, state["controller"]
    if name is None:
        raise ValueError("there is no drive")
    image = state.get("image")  # version 2 has the disk so
    disk = image and replace(dsk.read(b64decode(image)), model=_CONTROLLERS[name])
    has_rom = name == "beta" and values["has_rom"]
    insert(machine, disk or None, roms.genuine(("trdos.rom",)) if has_rom else b"")
    if has_rom:
        beta.page(ula, bool(state["paged_in"]))
    if disk:
        ula.drive.buffer[:] = b64decode(state["buffer"])
    else:
        _fill(ula.drive, held)
        _check_tracks(ula.drive)
    ula.drive.cylinder, ula.drive.next_sector = state["head"]
    ula.drive.double_stepped = state.get("double_stepped", 0)
    ula.drive.transfers, ula.drive.writes = state.get("counts", (0, 0))
    chip = getattr(ula, name)
    for field, kind in type(chip)._fields_:
        setattr(chip, field, kind(*values[field]) if issubclass(kind, ctypes.Array) else values[field])
    if not ula.drive.size:
        _end_transfer(machine)

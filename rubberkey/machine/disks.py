"""Puts a +3 or TR-DOS disk into drive A or B, reads it back, and keeps the controller in snapshots."""

import ctypes
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import rubberkey_roms as roms
from rubberkey.machine import plus3dos
from rubberkey.machine.machine import Machine
from rubberkey_media import limits
from rubberkey_media.disk import dsk, trdos
from rubberkey_media.disk.disk import PLUS_3, TR_DOS, Disk, Sector, Tracks
from rubberkey_media.errors import MediaError
from rubberkey_ula.devices import beta, upd765, wd1793
from rubberkey_ula.drive import CAPACITY, MOST_SECTORS, Drive, SectorEntry
from rubberkey_ula.models import MODELS, Model
from rubberkey_ula.paging import PAGE, rom_place

A, B = range(2)
_CONTROLLERS = {"upd765": PLUS_3, "beta": TR_DOS}
_FIRST_BYTE = 256  # so that even an unformatted disk has a size
_TABLES = Drive.data.offset - Drive.tracks.offset  # the tracks and the buffer, which come before the data
MOST_CONTENTS = _TABLES + CAPACITY
_LONGEST_TRANSFER = 1 << 16
_CABLE_FIELDS = "has_b", "by_rom", "clock_offset"


def _controller(model: Model) -> str | None:
    return next((name for name in _CONTROLLERS if name in model.devices), None)


def drives(machine: Machine) -> tuple[Drive, Drive]:
    return machine.ula.drive, machine.ula.drive_b


def kind_for(model: Model) -> str | None:
    """The `Disk.model` of the disks that it takes, if it has drives."""
    return _CONTROLLERS.get(_controller(model) or "")


def blank(kind: str, formatted: bool) -> Disk:
    """A disk with no files. TR-DOS's is always formatted, since a .trd can hold no other."""
    if kind == TR_DOS:
        return trdos.read_scl(trdos.SCL_SIGNATURE + b"\0")
    cylinders, empty = range(40 if formatted else 0), b"\xe5" * 512
    return Disk(kind, {(c, 0): tuple(Sector(c, 0, r, 2, empty) for r in range(1, 10)) for c in cylinders})


def rom_for(disk: Disk, model: Model) -> bytes:
    """Whatever ROM the disk needs beyond the model's own. Refuses a disk that does not fit."""
    if kind_for(model) != disk.model:
        raise MediaError(f"this disk is for the {MODELS[disk.model].title}, not the {model.title}")
    return roms.genuine(("trdos.rom",)) if disk.model == TR_DOS else b""


def insert(machine: Machine, disk: Disk | None, rom: bytes = b"", number: int = A) -> None:
    drive = drives(machine)[number]
    drive.size = 0
    _end_transfer(machine, number)
    if rom:
        beta.fit_rom(machine.ula, rom)
    if disk is None:
        return
    if number == B:
        _connect_b(machine)
    ctypes.memset(ctypes.addressof(drive) + Drive.tracks.offset, 0, _TABLES)
    data = bytearray(_FIRST_BYTE)
    for (cylinder, side), sectors in disk.tracks.items():
        track = drive.tracks[2 * cylinder + side]
        track.count = len(sectors)
        # A controller takes a track's density from its first sector, so one with both begins in MFM.
        first = next((index for index, sector in enumerate(sectors) if not sector.is_fm), 0)
        for index, sector in enumerate(sectors[first:] + sectors[:first]):
            track.sectors[index] = SectorEntry(*sector[:4], sector.faults, len(data), len(sector.data))
            data += sector.data
    memoryview(drive.data).cast("B")[: len(data)] = data
    drive.size = len(data)


def _connect_b(machine: Machine) -> None:
    if not machine.ula.cable.has_b and kind_for(machine.model) == PLUS_3:
        plus3dos.tell_of_drive_b(machine)
    machine.ula.cable.has_b = 1


def _end_transfer(machine: Machine, number: int) -> None:
    """Stop the controller, lest it reach an empty drive's tracks, which no copy has, or the next disk."""
    name, ula = _controller(machine.model), machine.ula
    if name == "beta" and ula.beta.system & 1 == number:
        wd1793.lose_disk(ula.beta)
    elif name == "upd765" and ula.upd765.command[upd765.UNIT] & 1 == number:
        upd765.lose_disk(ula.upd765)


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


def in_drive(machine: Machine, number: int = A) -> Disk | None:
    """The disk as it is now, with whatever has been written."""
    drive, controller = drives(machine)[number], _controller(machine.model)
    if not (drive.size and controller):
        return None
    data = memoryview(drive.data).cast("B")
    tracks: Tracks = {
        divmod(place, 2): tuple(
            Sector(s.c, s.h, s.r, s.n, bytes(data[s.start :][: s.length]), s.faults)
            for s in track.sectors[: track.count]
        )
        for place, track in enumerate(drive.tracks)
        if track.count
    }
    return Disk(_CONTROLLERS[controller], tracks)


def carry(source: Machine, target: Machine, numbers: Sequence[int] = (A, B)) -> None:
    """Move the disks to another machine of that model, as they stay in the drives through a reset."""
    rom = bytes(source.memory[rom_place(beta.ROM) :][:PAGE]) if source.ula.beta.has_rom else b""
    for number in numbers:
        old, new = drives(source)[number], drives(target)[number]
        insert(target, None, rom, number)
        _fill(new, _held(old))
        new.writes = old.writes
    if source.ula.cable.has_b:
        _connect_b(target)
    if A in numbers:
        target.disk_box = source.disk_box


def leave_in_b(source: Machine, target: Machine) -> None:
    """Drive B keeps its disk while another program is started on the same model."""
    if source.ula.drive_b.size and source.model is target.model:
        carry(source, target, (B,))


def contents(machine: Machine) -> list[bytes]:
    """Each disk just as its drive holds it, even with a track half formatted. Empty for no disk."""
    return [_held(drive) for drive in drives(machine)]


def _held(drive: Drive) -> bytes:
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
    """The heads and the controller, for a snapshot's private data."""
    name, ula = _controller(machine.model), machine.ula
    if name is None:
        return None
    chip = getattr(ula, name)
    values = {field: getattr(chip, field) for field, _ in type(chip)._fields_}
    return _stored_drive(ula.drive) | {
        "b": _stored_drive(ula.drive_b),
        "cable": {field: getattr(ula.cable, field) for field in _CABLE_FIELDS},
        "paged_in": bool(ula.overlay),
        "controller": {key: value if isinstance(value, int) else [*value] for key, value in values.items()},
    }


def _stored_drive(drive: Drive) -> dict[str, Any]:
    return {
        "head": [drive.cylinder, drive.next_sector],
        "double_stepped": drive.double_stepped,
        "counts": [drive.transfers, drive.writes],
    }


def restore(machine: Machine, state: dict[str, Any], held: Sequence[bytes]) -> None:
    """Put back what `stored` and `contents` gave. What an earlier version lacks stays as at power-on."""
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
    for drive, own, data in zip(drives(machine), (state, state.get("b", {})), held, strict=True):
        if not disk:
            _fill(drive, data)
            _check_tracks(drive)
        drive.cylinder, drive.next_sector = own.get("head", (0, 0))
        drive.double_stepped = own.get("double_stepped", 0)
        drive.transfers, drive.writes = own.get("counts", (0, 0))
    for field in _CABLE_FIELDS:
        setattr(ula.cable, field, state.get("cable", {}).get(field, 0))
    chip = getattr(ula, name)
    for field, kind in type(chip)._fields_:
        if field in values:
            setattr(chip, field, kind(*values[field]) if issubclass(kind, ctypes.Array) else values[field])
    # The controllers mask every index, so any other number is safe. These two bound a loop.
    if not (0 <= chip.at <= _LONGEST_TRANSFER and 0 <= chip.size <= _LONGEST_TRANSFER):
        raise ValueError("no transfer is that long")
    for number, drive in enumerate(drives(machine)):
        if not drive.size:
            _end_transfer(machine, number)

"""The snapshots in our own RZX recordings. Each is exact, but leaves out media that the replay has.

This is a stored format: the state of the deck or drive then follows the private chunk. See docs/replay.md.
"""

import json
import math
import struct
from dataclasses import replace
from typing import Any

from rubberkey.machine import disks, snapshots, szx_chunk, szx_parts
from rubberkey.machine.machine import Machine
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_ula.models import Board
from rubberkey_ula.picture import FLASH_FRAMES
from rubberkey_ula.sound import SAMPLE_RATE

_TAIL, _MARK = struct.Struct("<I8s"), b"RBKYkept"


def take(machine: Machine, same_tape: bool, same_disk: bool) -> Snapshot:
    cassette, (a, b) = machine.cassette, disks.drives(machine)
    sizes = a.size, b.size
    kept: dict[str, Any] = {}
    if cassette and same_tape:
        kept["deck"], machine.cassette = szx_chunk.stored_deck(machine, cassette), None
    if any(sizes) and same_disk:
        kept["drive"], a.size, b.size = disks.stored(machine), 0, 0
    due, machine.due = machine.due, machine.clock  # it may be in the middle of a run
    try:
        snapshot = snapshots.take(machine, private=True)
    finally:
        machine.cassette, (a.size, b.size), machine.due = cassette, sizes, due
    note = json.dumps(kept).encode()
    tail = note + _TAIL.pack(len(note), _MARK) if kept else b""
    return replace(snapshot, private=snapshot.private + tail)


def revive(snapshot: Snapshot, board: Board, before: Machine | None) -> tuple[Machine, bool]:
    """A new machine, with what it keeps from the one before; and whether it is exact, as only ours are."""
    private, note = snapshot.private, b"{}"
    if len(private) > _TAIL.size and private.endswith(_MARK):
        start = -_TAIL.size - _TAIL.unpack(private[-_TAIL.size :])[0]
        private, note = private[:start], private[start : -_TAIL.size]
    machine, warnings = snapshots.revive(replace(snapshot, private=private), board)
    with szx_parts.refusing_damage():
        kept = json.loads(note)
        if before and before.model is machine.model and "drive" in kept:
            disks.restore(machine, kept["drive"], disks.contents(before))
        if before and before.cassette and "deck" in kept:
            _keep_tape(machine, before, kept["deck"])
    return machine, bool(private) and not warnings


def _keep_tape(machine: Machine, before: Machine, place: dict[str, Any]) -> None:
    assert before.cassette
    try:
        szx_chunk.restore_deck(machine, before.cassette, place)
    except (ValueError, LookupError):  # the viewer has put in another tape, which has no such place
        machine.insert(before.cassette)


def move_on(machine: Machine, earliest: int) -> int:
    """Renumber its frame as the first from `earliest` on that looks and sounds the same. Gives that."""
    ula = machine.ula
    clock, length = ula.timing.clock, machine.frame_length
    samples_repeat = clock // math.gcd(clock, length * SAMPLE_RATE)  # in frames
    renumber(machine, earliest + (ula.frame - earliest) % math.lcm(2 * FLASH_FRAMES, samples_repeat))
    return int(ula.frame)


def renumber(machine: Machine, frame: int) -> None:
    """Give its frame another number, with the disks none the wiser."""
    machine.ula.cable.clock_offset -= (frame - machine.ula.frame) * machine.frame_length
    machine.ula.frame = frame

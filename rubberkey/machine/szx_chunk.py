"""What a .szx needs beyond its standard chunks to resume exactly. docs/formats.md gives the layout.

This is a stored format: a change needs a new VERSION, and a reader for every earlier one.
"""

import json
import struct
import zlib
from base64 import b64decode, b64encode
from typing import Any

from rubberkey.machine import disks, output
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.machine import Machine
from rubberkey.machine.szx_parts import HEAD, VERSION, refusing_damage, split
from rubberkey_media import formats, limits
from rubberkey_media.errors import MediaError
from rubberkey_ula import deck, generators, hardware
from rubberkey_ula.devices import floating_bus
from rubberkey_ula.logs import event_time
from rubberkey_ula.state import Cells, Tints, within

_SOUND_FRAMES = (-2, -1, 0, 1)  # from the current one
_LARGE = 1 << 44
DISK_LOST = "the disk in the drive is lost; .szx keeps it"
SAVES_LOST = "what the program has SAVEd is lost; .szx keeps it"
PAPER_LOST = "the printer's paper is lost; .szx keeps it"
TURBOSOUND_LOST = "TurboSound's second chip is lost; .szx keeps it"


def write(machine: Machine) -> bytes:
    core, ula = machine.core, machine.ula
    output.settle_picture(core)
    disk, disk_b, saved = (
        part and zlib.compress(part) for part in (*disks.contents(machine), _saved(machine))
    )
    state = {
        "lengths": [len(disk), len(saved), len(disk_b)],
        "frame": ula.frame,
        "overshoot": machine.clock - machine.due,
        "iff2_just_read": core.iff2_read_at == core.fetches,
        "trap_just_taken": core.trapped_at == core.fetches,
        "report": machine.report,
        "old_error": core.old_error,
        "fast": machine.fast,
        "add_ons": dict(machine.board.add_ons),
        "devices": hardware.kept(ula, machine.board),
        "tape_level": ula.port_fe.tape_level,
        "ay_deselected": ula.ay.selected > 15,
        "last_contended": floating_bus.held(ula, core.t),
        "pictures": [_picture(machine, (ula.frame - age) & 1) for age in range(2)],
        "sound": [_sound(machine, (ula.frame + offset) & 3) for offset in _SOUND_FRAMES],
        "drive": disks.stored(machine),
        "deck": stored_deck(machine, machine.cassette) if machine.cassette else None,
    }
    packed = zlib.compress(json.dumps(state).encode())
    tape = zlib.compress(machine.cassette.tape.stored()) if machine.cassette else b""
    return HEAD.pack(VERSION, len(packed)) + packed + disk + saved + disk_b + tape


def _saved(machine: Machine) -> bytes:
    data = b"".join(len(block).to_bytes(4, "little") + block for block in machine.saved)
    if len(data) > limits.FILE_BYTES // 2 or len(machine.saved) > limits.TAPE_BLOCKS:
        raise MediaError("the program has SAVEd more than a snapshot can hold")
    return data


def _picture(machine: Machine, half: int) -> dict[str, Any] | None:
    ula = machine.ula
    if not (until := ula.sampled_until[half]):
        return None
    parts = {"cells": ula.cells[half]} | ({"tints": ula.tints[half]} if ula.has_tints else {})
    return {"until": until} | {name: b64encode(part).decode() for name, part in parts.items()}


def _sound(machine: Machine, quarter: int) -> dict[str, Any]:
    events = machine.ula.sound_events[quarter][: machine.ula.sound_counts[quarter]]
    return generators.stored(machine.ula.sound_starts[quarter]) | {"events": events}


def stored_deck(machine: Machine, cassette: Cassette) -> dict[str, Any]:
    state, reader = machine.ula.deck, machine.core.reader

    def place(index: int) -> list[int]:
        step = cassette.step_at(index)
        return [step, index - cassette.starts[step]]

    return {
        "at": place(state.index),
        "winds_back": cassette.winds_back,
        "heard": place(state.heard_index),
        **{
            name: getattr(state, name)
            for name in ("pulse_ends", "playing", "control", "listens", "unheard_frames", "glances")
        },
        "reader": [reader.after, reader.verdict, reader.t, reader.counters],
    }


def losses(chunk: bytes) -> list[str]:
    """A line for each thing in it that a user may have made, for a format that has no such chunk."""
    with refusing_damage():
        if not (parts := split(chunk)):
            return []
        has_disk = any(parts.disks) or (parts.state.get("drive") or {}).get("image")
        return (
            [DISK_LOST] * bool(has_disk)
            + [SAVES_LOST] * bool(parts.saved)
            + device_losses(parts.state.get("devices", {}))
        )


def device_losses(kept: dict[str, Any]) -> list[str]:
    """As `losses`, for what `hardware.kept` gives."""
    has_paper = bool(kept.get("printer", {}).get("paper"))
    return [PAPER_LOST] * has_paper + [TURBOSOUND_LOST] * ("turbosound" in kept)


def read(machine: Machine, chunk: bytes) -> list[str]:
    """Apply the chunk to a machine that has just had the standard ones. Gives any warnings."""
    with refusing_damage():
        if not (parts := split(chunk)):
            return [
                "saved by a later Rubberkey, so its tape, disk, SAVEs and FLASH and sound phases are left out"
            ]
        state = parts.state
        _restore(machine, state)
        hardware.resume(machine.ula, machine.board, state.get("devices", {}))
        if state.get("drive"):
            held = [
                limits.inflate(disk, disks.MOST_CONTENTS, "the disk in the snapshot") for disk in parts.disks
            ]
            disks.restore(machine, state["drive"], held)
        machine.saved = _blocks(limits.inflate(parts.saved, limits.FILE_BYTES, "a SAVE in the snapshot"))
        if state["deck"] is not None:
            source = limits.inflate(parts.tape, 2 * limits.FILE_BYTES, "the tape in the snapshot")
            cassette = Cassette(formats.read_tape(source), bool(state["deck"].get("winds_back")))
            restore_deck(machine, cassette, state["deck"])
    return []


def _blocks(data: bytes) -> tuple[bytes, ...]:
    blocks, at = list[bytes](), 0
    while at < len(data):
        within(len(blocks), 0, limits.TAPE_BLOCKS - 1)
        size = within(struct.unpack_from("<I", data, at)[0], 2, min(0x10001, len(data) - at - 4))
        blocks.append(data[at + 4 : at + 4 + size])
        at += 4 + size
    return tuple(blocks)


def _restore(machine: Machine, state: dict[str, Any]) -> None:
    core, ula = machine.core, machine.ula
    ula.frame = within(state["frame"], 0, _LARGE)
    machine.start_counting()
    machine.due -= within(state["overshoot"], 0, _LARGE)
    machine.fast = bool(state["fast"])
    core.iff2_read_at = core.fetches if state["iff2_just_read"] else 0
    core.trapped_at = core.fetches if state["trap_just_taken"] else 0
    if state["report"] is not None:
        core.reported = 1
        core.report_number, core.report_line, core.report_statement = state["report"]
    core.old_error = within(state.get("old_error", 0), 0, 255)
    ula.port_fe.tape_level = within(state["tape_level"], 0, 1)
    ula.ay.selected |= 16 * bool(state.get("ay_deselected"))
    ula.last_contended, ula.last_contended_at = within(state.get("last_contended", 0), 0, 255), core.t

    for age, picture in zip(range(2), state["pictures"], strict=True):
        if picture is not None and ("tints" in picture) == bool(ula.has_tints):
            half = (ula.frame - age) & 1
            ula.sampled_until[half] = within(picture["until"], 0, machine.frame_length)
            ula.cells[half] = Cells.from_buffer_copy(b64decode(picture["cells"]))
            if ula.has_tints:
                ula.tints[half] = Tints.from_buffer_copy(b64decode(picture["tints"]))
    for offset, sound in zip(_SOUND_FRAMES, state["sound"], strict=True):
        # The rest of this frame, and all of the next, must still find room in their logs.
        latest = machine.frame_length - 1 if offset < 0 else core.t if offset == 0 else -1
        _restore_sound(machine, (ula.frame + offset) & 3, sound, latest)


def _restore_sound(machine: Machine, quarter: int, sound: dict[str, Any], latest: int) -> None:
    ula, masks = machine.ula, generators.REGISTER_MASKS
    masks += b"\7" + masks[: generators.SHAPE + 1]  # the beeper, and a second AY
    generators.restore(ula.sound_starts[quarter], sound)
    events, t = sound["events"], 0
    ula.sound_counts[quarter] = within(len(events), 0, latest * 3 // 16 + 16)
    for number, event in enumerate(events):
        t = within(event_time(event), t, latest)
        within(event & 0xFF, 0, masks[event >> 8 & 31])
        ula.sound_events[quarter][number] = event


def restore_deck(machine: Machine, cassette: Cassette, stored: dict[str, Any]) -> None:
    machine.insert(cassette)
    state, reader = machine.ula.deck, machine.core.reader
    state.playing = within(stored["playing"], 0, 1)
    state.index, state.heard_index = (
        within(cassette.starts[within(step, 0, _LARGE)] + pulse, 0, state.length - state.playing)
        for step, pulse in (stored["at"], stored["heard"])
    )
    state.pulse_ends = within(stored["pulse_ends"], 0, deck.LENGTH_BITS + 2 * machine.frame_length)
    state.control = within(stored["control"], deck.AUTOMATIC, deck.STOPPED_BY_HAND)
    state.listens, state.unheard_frames = stored["listens"], stored["unheard_frames"]
    state.glances = within(stored.get("glances", 0), 0, 255)
    reader.after, reader.verdict, reader.t, reader.counters = stored["reader"]

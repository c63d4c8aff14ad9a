"""The rare events of following an input recording: its start, parts and snapshots, its end, and lost step."""

import zlib
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from rubberkey import files
from rubberkey.errors import Error, Failure, blaming
from rubberkey.machine import snapshots
from rubberkey.machine.compiled import replaying
from rubberkey.machine.compiled.replaying import BETWEEN_FRAMES, OFF, Cue
from rubberkey.machine.machine import Checkpoint, Machine
from rubberkey.machine.options import MachineOptions
from rubberkey.machine.reel import Reel
from rubberkey_media import formats
from rubberkey_media.basic.memory import PROG, VARS
from rubberkey_media.errors import MediaError
from rubberkey_media.rzx import SNAPSHOT_READERS, Recording, Section, StoredSnapshot
from rubberkey_media.wording import plural

_AS_FUSE_READS = (
    replaying.HOLDS_AFTER_EI
    | replaying.CLEARS_PARITY
    | replaying.EMPTY_FRAME_INTERRUPTS
    | replaying.LATER_SNAPSHOT_INTERRUPTS
)
_PROOF = 500  # frames past a loss, after which another reading is believed
_MOST_READINGS = 24


class LostStep(Failure):
    """The program no longer does what it did when it was recorded."""


def started(opened: files.Opened, options: MachineOptions) -> Machine:
    """A new machine, at the start of the recording that has been opened."""
    recording = opened.value
    assert isinstance(recording, Recording)
    sections = [_with_snapshot(section, opened) for section in recording.sections]
    return at_start(Reel(opened.name, replace(recording, sections=sections), options))


def shares_program(machine: Machine, other: Machine) -> bool:
    """Whether they hold the same BASIC, so that one's listing describes the other."""
    mine, theirs = (
        each.read(each.word(PROG), each.word(VARS) - each.word(PROG)) for each in (machine, other)
    )
    return mine == theirs


def is_following(machine: Machine) -> bool:
    return bool(machine.core.cue.state != OFF)


def is_lost(machine: Machine) -> bool:
    return machine.core.cue.state in (replaying.TOO_MANY_READS, replaying.TOO_FEW_READS)


def abandon(machine: Machine) -> None:
    machine.core.cue.state = OFF


def feed(machine: Machine) -> None:
    """Call before going further. If compiled code has used up its frames, it gets the next ones."""
    reel, cue = machine.reel, machine.core.cue
    if reel and cue.state == BETWEEN_FRAMES and cue.at == cue.length and cue.frame < reel.recording.frames:
        part = reel.recording.parts[cue.part]
        _go_to_section(machine, part.section)
        cue = machine.core.cue
        machine.reel = reel = reel._replace(section=part.section, data=part.unpack())
        reel.connect(cue)
        cue.at, cue.length, cue.part = 0, len(reel.data), cue.part + 1


def end_if_complete(machine: Machine) -> None:
    reel, cue = machine.reel, machine.core.cue
    if reel and cue.state == BETWEEN_FRAMES and cue.frame == reel.recording.frames:
        _go_to_section(machine, len(reel.recording.sections) - 1)
        abandon(machine)


# Snapshots


def _with_snapshot(section: Section, opened: files.Opened) -> Section:
    """One that is kept outside is looked for beside the recording, by its own name or else by that one's."""
    stored = section.snapshot
    if stored and stored.file_name is None:
        return section
    names = [PureWindowsPath(stored.file_name or "").name] if stored else []
    if not section.first_frame:
        names += [Path(opened.name).stem + extension for extension in SNAPSHOT_READERS]
    beside = {path.name.lower(): path for path in opened.path.parent.iterdir()} if opened.path else {}
    path = next((beside[name.lower()] for name in names if name.lower() in beside), None)
    if path is None:
        raise MediaError(f"the recording needs a snapshot that it does not hold: put {names[0]} beside it")
    data = files.read_bytes(path)
    with blaming(path):
        found = StoredSnapshot(formats.identify(data, path.name), zlib.compress(data, 1))
        found.read()
    return replace(section, snapshot=found)


def _revived(reel: Reel, number: int) -> Machine:
    section = reel.recording.sections[number]
    assert section.snapshot
    snapshot = section.snapshot.read()
    options = replace(reel.options, model=None) if number else reel.options  # its player may have changed it
    machine = snapshots.revive(replace(snapshot, private=b""), options.board_for(snapshot))[0]
    if section.tstate is not None:
        machine.core.t = section.tstate % machine.frame_length
    return machine


def at_start(reel: Reel, reading: int | None = None) -> Machine:
    """A new machine. The first reading to try is that of whatever made the recording."""
    if reading is None:
        reading = _AS_FUSE_READS if reel.recording.creator.startswith("Fuse") else 0
    machine = _revived(reel, 0)
    machine.start_counting()
    machine.reel, cue = reel._replace(section=0, data=b""), machine.core.cue
    cue.state, cue.reading, cue.section_ends = BETWEEN_FRAMES, reading, reel.recording.sections[0].frames
    end_if_complete(machine)
    return machine


def _go_to_section(machine: Machine, number: int) -> None:
    reel, cue = machine.reel, machine.core.cue
    assert reel
    if number == reel.section:
        return
    if cue.frame:
        cue.doubts |= replaying.SKIPS_LATER_SNAPSHOTS
    if not (cue.frame and cue.reading & replaying.SKIPS_LATER_SNAPSHOTS):
        try:
            with blaming(f"{reel.name}: at frame {cue.frame:,}"):
                _become(machine, _revived(reel, number))
        except Error:
            abandon(machine)
            raise
    section = reel.recording.sections[number]
    machine.core.cue.section_ends = section.first_frame + section.frames


def _become(machine: Machine, later: Machine) -> None:
    """Time and the user's counts go on, and so does the recording."""
    core, length = later.core, later.frame_length
    frame, now = divmod(machine.clock, length)
    if 0 < now - core.t < length // 8:
        core.t = now
    later.ula.frame = frame + (core.t < now)
    later.first_frame = machine.first_frame + frame - machine.ula.frame
    later.first_tstate, later.due = machine.first_tstate, machine.due
    later.reel, later.saved, later.fast = machine.reel, machine.saved, machine.fast
    core.cue = Cue.from_buffer_copy(machine.core.cue)
    if core.cue.frame and core.iff1:
        core.cue.doubts |= replaying.LATER_SNAPSHOT_INTERRUPTS
    core.cue.interrupt_due = bool(core.cue.frame and core.cue.reading & replaying.LATER_SNAPSHOT_INTERRUPTS)
    core.cue.behind = 0
    core.reports, core.statements = machine.core.reports, machine.core.statements
    machine.restore(later.checkpoint())


# Lost step


def in_step(lost: Machine) -> Checkpoint:
    """This moment, under the reading of the recording that keeps step for longest. Else raises `LostStep`."""
    reel, cue = lost.reel, lost.core.cue
    assert reel
    again = at_start(reel, cue.reading)
    _follow(again, lost.clock + lost.frame_length)
    if not is_lost(again) or again.core.cue.frame != cue.frame:
        raise LostStep(f"{_loss(lost)}; the machine was changed during the replay")
    readings, best, furthest = [cue.reading], None, cue.frame
    _add_readings(readings, cue)
    for reading in (each for number, each in enumerate(readings) if 0 < number <= _MOST_READINGS):
        other = at_start(reel, reading)
        _follow(other, lost.clock)
        other.first_frame, other.first_tstate = lost.first_frame, lost.first_tstate
        now = None if is_lost(other) else other.checkpoint()
        _follow(other, lost.clock + _PROOF * lost.frame_length)
        if now and not is_lost(other):
            return now
        if now and other.core.cue.frame > furthest:
            best, furthest = now, other.core.cue.frame
        _add_readings(readings, other.core.cue)
    if best is None:
        raise LostStep(_loss(lost))
    return best


def _add_readings(readings: list[int], cue: Cue) -> None:
    """Those that differ from its own on one point that has mattered."""
    others = (cue.reading ^ 1 << bit for bit in range(8) if cue.doubts >> bit & 1)
    readings += [reading for reading in others if reading not in readings]


def _follow(machine: Machine, clock: int) -> None:
    while machine.clock < clock and is_following(machine) and not is_lost(machine):
        feed(machine)
        machine.run_until(clock)
        end_if_complete(machine)


def _loss(machine: Machine) -> str:
    reel, cue = machine.reel, machine.core.cue
    assert reel
    held, made = cue.end_of_reads - cue.first_read, cue.next_read - cue.first_read
    if cue.state == replaying.TOO_MANY_READS:
        cause = f"made more than the {plural(held, 'port read')} recorded"
    else:
        cause = f"made {made} of the {plural(held, 'port read')} recorded"
    where = f"frame {cue.frame:,} of {reel.recording.frames:,}"
    return f"{reel.name}: lost step at {where}: the program {cause}, with PC at 0x{machine.core.pc:04X}"

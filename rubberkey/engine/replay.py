"""The rare events of following an input recording: its start, parts and snapshots, its end, and lost step."""

import zlib
from contextlib import suppress
from dataclasses import replace

from rubberkey.core import rzx_playback
from rubberkey.core.rzx_playback import BETWEEN_FRAMES, OFF, Cue
from rubberkey.errors import Error, Failure, blaming
from rubberkey.files import opening
from rubberkey.machine import splices
from rubberkey.machine.machine import Machine
from rubberkey.machine.options import MachineOptions
from rubberkey.machine.replay_source import ReplaySource, Verdict
from rubberkey_media import formats
from rubberkey_media.basic.memory import PROG, VARS
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import plural
from rubberkey_media.rzx import Recording, Section, StoredSnapshot, names_beside

_AS_FUSE_READS = (
    rzx_playback.HOLDS_AFTER_EI
    | rzx_playback.CLEARS_PARITY
    | rzx_playback.EMPTY_FRAME_INTERRUPTS
    | rzx_playback.LATER_SNAPSHOT_INTERRUPTS
)
_MOST_READINGS = 24
_FOR_EVER = 1 << 62


class LostStep(Failure):
    """The program no longer does what it did when it was recorded."""


def started(opened: opening.Opened, options: MachineOptions) -> Machine:
    """A new machine, at the start of the recording that has been opened."""
    recording = opened.value
    assert isinstance(recording, Recording)
    sections = [_with_snapshot(section, opened) for section in recording.sections]
    return at_start(ReplaySource(opened.name, replace(recording, sections=sections), options, Verdict()))


def shares_program(machine: Machine, other: Machine) -> bool:
    """Whether they hold the same BASIC, so that one's listing describes the other."""
    mine, theirs = (
        each.read(each.word(PROG), each.word(VARS) - each.word(PROG)) for each in (machine, other)
    )
    return mine == theirs


def is_following(machine: Machine) -> bool:
    return bool(machine.core.cue.state != OFF)


def is_lost(machine: Machine) -> bool:
    return machine.core.cue.state in (rzx_playback.TOO_MANY_READS, rzx_playback.TOO_FEW_READS)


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


def end_if_complete(machine: Machine, clock: int = _FOR_EVER) -> None:
    """A run that has come to `clock` does not go on to a last snapshot of another moment."""
    reel, cue = machine.reel, machine.core.cue
    if reel and cue.state == BETWEEN_FRAMES and cue.frame == reel.recording.frames:
        last = len(reel.recording.sections) - 1
        stored = reel.recording.sections[last].snapshot
        if stored and cue.is_exact and last != reel.section and machine.clock >= clock:
            with suppress(MediaError):  # it is reported below
                if stored.read().frame_tstate != machine.core.t:
                    return
        _go_to_section(machine, last)
        abandon(machine)


# Snapshots


def _with_snapshot(section: Section, opened: opening.Opened) -> Section:
    """One that is kept outside is looked for beside the recording, by its own name or else by that one's."""
    stored = section.snapshot
    if stored and stored.file_name is None:
        return section
    names = names_beside(opened.name, stored.file_name if stored else None, not section.first_frame)
    if not names:
        raise MediaError(
            f"the recording neither holds nor names its snapshot at frame {section.first_frame:,}"
        )
    beside = {path.name.lower(): path for path in opened.path.parent.iterdir()} if opened.path else {}
    path = next((beside[name.lower()] for name in names if name.lower() in beside), None)
    if path is None:
        raise MediaError(f"the recording needs a snapshot that it does not hold: put {names[0]} beside it")
    data = opening.read_bytes(path)
    with blaming(path):
        found = StoredSnapshot(formats.identify(data, path.name), zlib.compress(data, 1))
        found.read()
    return replace(section, snapshot=found)


def _revived(reel: ReplaySource, number: int, before: Machine | None = None) -> Machine:
    section = reel.recording.sections[number]
    assert section.snapshot
    snapshot = section.snapshot.read()
    options = replace(reel.options, model=None) if number else reel.options  # its player may have changed it
    machine, is_exact = splices.revive(snapshot, options.board_for(snapshot), before)
    machine.core.cue.is_exact = is_exact
    if section.tstate is not None and not is_exact:
        machine.core.t = section.tstate % machine.frame_length
    return machine


def at_start(reel: ReplaySource, reading: int | None = None) -> Machine:
    """A new machine. Unless a reading is given, it is left open until it matters."""
    machine = _revived(reel, 0)
    machine.start_counting()
    machine.reel, cue = reel._replace(section=0, data=b""), machine.core.cue
    cue.state, cue.section_ends = BETWEEN_FRAMES, reel.recording.sections[0].frames
    cue.reading = _makers_reading(reel) if reading is None else reading
    cue.is_settled = reading is not None or reel.recording.creator.startswith("Rubberkey")
    end_if_complete(machine)
    return machine


def _go_to_section(machine: Machine, number: int) -> None:
    reel, cue = machine.reel, machine.core.cue
    assert reel
    if number == reel.section:
        return
    if cue.frame:
        _settle(machine)
        cue.doubts |= rzx_playback.SKIPS_LATER_SNAPSHOTS
    if not (cue.frame and cue.reading & rzx_playback.SKIPS_LATER_SNAPSHOTS):
        try:
            with blaming(f"{reel.name}: at frame {cue.frame:,}"):
                _become(machine, _revived(reel, number, machine))
        except Error:
            abandon(machine)
            raise
    section = reel.recording.sections[number]
    machine.core.cue.section_ends = section.first_frame + section.frames


def _become(machine: Machine, later: Machine) -> None:
    """Time and the user's counts go on, and so does the recording."""
    core, length = later.core, later.frame_length
    frame, now = divmod(machine.clock, length)
    is_exact = core.cue.is_exact
    if 0 < now - core.t < length // 8 and not is_exact:
        core.t = now
    start, leap = frame + (core.t < now), 0
    if not is_exact:
        later.ula.frame, later.saved, later.fast = start, machine.saved, machine.fast
    elif splices.move_on(later, start) != start:  # its player loaded it, so no time has passed
        leap = later.ula.frame - frame
    gap = later.clock - machine.clock if leap else 0
    later.first_frame = machine.first_frame + frame + leap - machine.ula.frame
    later.first_tstate, later.due = machine.first_tstate + gap, machine.due + gap
    later.reel, core.cue = machine.reel, Cue.from_buffer_copy(machine.core.cue)
    core.cue.is_exact, core.cue.leapt = is_exact, core.cue.leapt + leap
    if core.cue.frame and core.iff1:
        core.cue.doubts |= rzx_playback.LATER_SNAPSHOT_INTERRUPTS
    core.cue.interrupt_due = bool(
        core.cue.frame and core.cue.reading & rzx_playback.LATER_SNAPSHOT_INTERRUPTS
    )
    core.cue.behind = 0
    core.reports, core.statements = machine.core.reports, machine.core.statements
    machine.restore(later.checkpoint())


# Readings


def resolve_doubt(machine: Machine) -> None:
    """Call after a run. Compiled code stalls at a doubt, so nothing is seen of a reading that is wrong."""
    core, cue = machine.core, machine.core.cue
    if cue.in_doubt:
        _settle(machine)
        if cue.in_doubt & rzx_playback.READS_LEAVE_PAGING & ~cue.reading:
            core.latch_devices(machine.ula, core.t, cue.held_port, cue.data[cue.next_read - 1])
        cue.in_doubt = 0


def finish_unseen(machine: Machine) -> None:
    """Go to the end, if the maker's reading gets there. With no one watching, that saves looking ahead."""
    assert machine.reel
    if is_following(machine) and not machine.core.cue.is_settled and machine.reel.verdict.reading is None:
        ahead = machine.fork()
        ahead.core.cue.is_settled = True
        with suppress(Error):  # the machine itself will come to it
            _follow(ahead, _FOR_EVER)
            if not is_lost(ahead):
                machine.restore(ahead.checkpoint())


def _settle(machine: Machine) -> None:
    reel, cue = machine.reel, machine.core.cue
    assert reel
    if not cue.is_settled:
        if reel.verdict.reading is None:
            reel.verdict.reading = _best_reading(reel)
        cue.reading, cue.is_settled = reel.verdict.reading, True


def _makers_reading(reel: ReplaySource) -> int:
    return _AS_FUSE_READS if reel.recording.creator.startswith("Fuse") else 0


def _best_reading(reel: ReplaySource) -> int:
    """The first that keeps step to the end, or else the one that does for longest."""
    waiting = [_makers_reading(reel)]
    reached: dict[int, int] = {}
    while waiting and len(reached) <= _MOST_READINGS:
        trial = at_start(reel, reading := waiting.pop(0))
        with suppress(Error):  # a damaged snapshot is reported when the replay comes to it
            _follow(trial, _FOR_EVER)
        if not is_lost(trial):
            return reading
        cue = trial.core.cue
        is_best = cue.frame > max(reached.values(), default=-1)
        reached[reading] = cue.frame
        near = [reading ^ 1 << bit for bit in range(8) if cue.doubts >> bit & 1]
        in_order = dict.fromkeys(near + waiting if is_best else waiting + near)
        waiting = [each for each in in_order if each not in reached]
    return max(reached, key=reached.__getitem__)


def _follow(machine: Machine, clock: int) -> None:
    """For a machine whose reading is settled."""
    while machine.clock < clock and is_following(machine) and not is_lost(machine):
        feed(machine)
        machine.run_until(clock)
        end_if_complete(machine)


# Lost step


def lost_step(lost: Machine) -> LostStep:
    """Says where, and whether the recording or a change to the machine is to blame."""
    reel, cue = lost.reel, lost.core.cue
    assert reel
    again = at_start(reel, cue.reading)
    _follow(again, lost.clock + lost.frame_length)
    if is_lost(again) and again.core.cue.frame == cue.frame:
        return LostStep(_loss(lost))
    return LostStep(f"{_loss(lost)}; the machine was changed during the replay")


def _loss(machine: Machine) -> str:
    reel, cue = machine.reel, machine.core.cue
    assert reel
    held, made = cue.end_of_reads - cue.first_read, cue.next_read - cue.first_read
    if cue.state == rzx_playback.TOO_MANY_READS:
        cause = f"made more than the {plural(held, 'port read')} recorded"
    else:
        cause = f"made {made} of the {plural(held, 'port read')} recorded"
    where = f"frame {cue.frame:,} of {reel.recording.frames:,}"
    return f"{reel.name}: lost step at {where}: the program {cause}, with PC at 0x{machine.core.pc:04X}"

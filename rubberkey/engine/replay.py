"""RZX playback: its start, parts and snapshots, its end, and lost step.

Emulators differ over what a recording means. A "reading" is one set of answers, as rzx_playback's flags.
"""

import zlib
from contextlib import suppress
from dataclasses import replace

from rubberkey.arguments import UNBOUNDED
from rubberkey.core import rzx_playback
from rubberkey.core.rzx_playback import BETWEEN_FRAMES, OFF, Playback
from rubberkey.errors import Error, Failure, blaming
from rubberkey.files import opening
from rubberkey.machine import rzx_snapshots
from rubberkey.machine.machine import Machine
from rubberkey.machine.options import MachineOptions
from rubberkey.machine.replay_source import BestReading, ReplaySource
from rubberkey_media import formats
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


class LostStep(Failure):
    """The program no longer does what it did when it was recorded."""


def started(opened: opening.Opened, options: MachineOptions) -> Machine:
    """A new machine, at the start of the recording that has been opened."""
    recording = opened.value
    assert isinstance(recording, Recording)
    sections = [_with_snapshot(section, opened) for section in recording.sections]
    return at_start(ReplaySource(opened.name, replace(recording, sections=sections), options, BestReading()))


def is_following(machine: Machine) -> bool:
    return bool(machine.core.playback.state != OFF)


def is_lost(machine: Machine) -> bool:
    return machine.core.playback.state in (rzx_playback.TOO_MANY_READS, rzx_playback.TOO_FEW_READS)


def abandon(machine: Machine) -> None:
    machine.core.playback.state = OFF


def feed(machine: Machine) -> None:
    """Give compiled code the next frames, if it has used up its own. Call before each run."""
    source, playback = machine.rzx, machine.core.playback
    if (
        source
        and playback.state == BETWEEN_FRAMES
        and playback.at == playback.length
        and playback.frame < source.recording.frames
    ):
        part = source.recording.parts[playback.part]
        _go_to_section(machine, part.section)
        playback = machine.core.playback
        machine.rzx = source = source._replace(section=part.section, data=part.unpack())
        source.connect(playback)
        playback.at, playback.length, playback.part = 0, len(source.data), playback.part + 1


def end_if_complete(machine: Machine, clock: int = UNBOUNDED) -> None:
    """End a replay with no frames left. A run stopped at `clock` takes no snapshot of another moment."""
    source, playback = machine.rzx, machine.core.playback
    if source and playback.state == BETWEEN_FRAMES and playback.frame == source.recording.frames:
        last = len(source.recording.sections) - 1
        stored = source.recording.sections[last].snapshot
        if stored and playback.is_exact and last != source.section and machine.clock >= clock:
            with suppress(MediaError):  # it is reported below
                if stored.read().frame_tstate != machine.core.t:
                    return
        _go_to_section(machine, last)
        abandon(machine)


# Snapshots


def _with_snapshot(section: Section, opened: opening.Opened) -> Section:
    """The section with its snapshot. One kept outside is looked for beside the recording, by either name."""
    stored = section.snapshot
    if stored and stored.file_name is None:
        return section
    own = opened.inner or opened.name
    names = names_beside(own, stored.file_name if stored else None, not section.first_frame)
    if not names:
        raise MediaError(
            f"the recording neither holds nor names its snapshot at frame {section.first_frame:,}"
        )
    if not (beside := opening.beside(opened, names)):
        raise MediaError(f"the recording needs a snapshot that it does not hold: put {names[0]} beside it")
    data, name = beside
    with blaming(name):
        found = StoredSnapshot(formats.identify(data, name), zlib.compress(data, 1))
        found.read()
    return replace(section, snapshot=found)


def _revived(source: ReplaySource, number: int, before: Machine | None = None) -> Machine:
    section = source.recording.sections[number]
    assert section.snapshot
    snapshot = section.snapshot.read()
    options = replace(source.options, model=None) if number else source.options  # its player may have changed
    machine, is_exact = rzx_snapshots.revive(snapshot, options.board_for(snapshot), before)
    machine.core.playback.is_exact = is_exact
    if section.tstate is not None and not is_exact:
        machine.core.t = section.tstate % machine.frame_length
    return machine


def at_start(source: ReplaySource, reading: int | None = None) -> Machine:
    """A new machine at the first frame. Unless a reading is given, that is left open until it matters."""
    machine = _revived(source, 0)
    machine.start_counting()
    machine.rzx, playback = source._replace(section=0, data=b""), machine.core.playback
    playback.state, playback.section_ends = BETWEEN_FRAMES, source.recording.sections[0].frames
    playback.reading = _makers_reading(source) if reading is None else reading
    playback.is_settled = reading is not None or source.recording.creator.startswith("Rubberkey")
    end_if_complete(machine)
    return machine


def _go_to_section(machine: Machine, number: int) -> None:
    source, playback = machine.rzx, machine.core.playback
    assert source
    if number == source.section:
        return
    if playback.frame:
        _settle(machine)
        playback.doubts |= rzx_playback.SKIPS_LATER_SNAPSHOTS
    if not (playback.frame and playback.reading & rzx_playback.SKIPS_LATER_SNAPSHOTS):
        try:
            with blaming(f"{source.name}: at frame {playback.frame:,}"):
                _become(machine, _revived(source, number, machine))
        except Error:
            abandon(machine)
            raise
    section = source.recording.sections[number]
    machine.core.playback.section_ends = section.first_frame + section.frames


def _become(machine: Machine, later: Machine) -> None:
    """Take on a later snapshot's state. Time, the user's counts and the recording go on."""
    core, length = later.core, later.frame_length
    frame, now = divmod(machine.clock, length)
    is_exact = core.playback.is_exact
    if 0 < now - core.t < length // 8 and not is_exact:
        core.t = now
    start, leap = frame + (core.t < now), 0
    if not is_exact:
        rzx_snapshots.renumber(later, start)
        later.saved, later.fast = machine.saved, machine.fast
    elif rzx_snapshots.move_on(later, start) != start:  # its player loaded it, so no time has passed
        leap = later.ula.frame - frame
    gap = later.clock - machine.clock if leap else 0
    later.first_frame = machine.first_frame + frame + leap - machine.ula.frame
    later.first_tstate, later.due = machine.first_tstate + gap, machine.due + gap
    later.rzx, core.playback = machine.rzx, Playback.from_buffer_copy(machine.core.playback)
    playback = core.playback
    playback.is_exact, playback.leapt, playback.behind = is_exact, playback.leapt + leap, 0
    if playback.frame and core.iff1:
        playback.doubts |= rzx_playback.LATER_SNAPSHOT_INTERRUPTS
    playback.interrupt_due = bool(
        playback.frame and playback.reading & rzx_playback.LATER_SNAPSHOT_INTERRUPTS
    )
    core.reports, core.statements = machine.core.reports, machine.core.statements
    machine.restore(later.checkpoint())


# Readings


def resolve_doubt(machine: Machine) -> None:
    """Choose a reading after a run. Compiled code stalls at a doubt, so a wrong one is never seen."""
    core, playback = machine.core, machine.core.playback
    if playback.in_doubt:
        _settle(machine)
        if playback.in_doubt & rzx_playback.READS_LEAVE_PAGING & ~playback.reading:
            core.latch_devices(machine.ula, core.t, playback.held_port, playback.data[playback.next_read - 1])
        playback.in_doubt = 0


def finish_unseen(machine: Machine) -> None:
    """Go to the end, if the maker's reading gets there. With no one watching, that saves looking ahead."""
    assert machine.rzx
    if is_following(machine) and not machine.core.playback.is_settled and machine.rzx.best.reading is None:
        ahead = machine.fork()
        ahead.core.playback.is_settled = True
        with suppress(Error):  # the machine itself will come to it
            _follow(ahead, UNBOUNDED)
            if not is_lost(ahead):
                machine.restore(ahead.checkpoint())


def _settle(machine: Machine) -> None:
    source, playback = machine.rzx, machine.core.playback
    assert source
    if not playback.is_settled:
        if source.best.reading is None:
            source.best.reading = _best_reading(source)
        playback.reading, playback.is_settled = source.best.reading, True


def _makers_reading(source: ReplaySource) -> int:
    return _AS_FUSE_READS if source.recording.creator.startswith("Fuse") else 0


def _best_reading(source: ReplaySource) -> int:
    """The first reading that keeps step to the end, or else the one that does for longest."""
    waiting = [_makers_reading(source)]
    reached: dict[int, int] = {}
    while waiting and len(reached) <= _MOST_READINGS:
        trial = at_start(source, reading := waiting.pop(0))
        with suppress(Error):  # a damaged snapshot is reported when the replay comes to it
            _follow(trial, UNBOUNDED)
        if not is_lost(trial):
            return reading
        playback = trial.core.playback
        is_best = playback.frame > max(reached.values(), default=-1)
        reached[reading] = playback.frame
        near = [reading ^ 1 << bit for bit in range(8) if playback.doubts >> bit & 1]
        in_order = dict.fromkeys(near + waiting if is_best else waiting + near)
        waiting = [each for each in in_order if each not in reached]
    return max(reached, key=reached.__getitem__)


def _follow(machine: Machine, clock: int) -> None:
    """Play on to `clock`, on a machine whose reading is settled."""
    while machine.clock < clock and is_following(machine) and not is_lost(machine):
        feed(machine)
        machine.run_until(clock)
        end_if_complete(machine)


# Lost step


def lost_step(lost: Machine) -> LostStep:
    """The error, which says where, and whether the recording or a change to the machine is to blame."""
    source, playback = lost.rzx, lost.core.playback
    assert source
    again = at_start(source, playback.reading)
    _follow(again, lost.clock + lost.frame_length)
    is_changed = not (is_lost(again) and again.core.playback.frame == playback.frame)
    blame = "; the machine was changed during the replay" if is_changed else ""
    held, made = playback.end_of_reads - playback.first_read, playback.next_read - playback.first_read
    if playback.state == rzx_playback.TOO_MANY_READS:
        cause = f"made more than the {plural(held, 'port read')} recorded"
    else:
        cause = f"made {made} of the {plural(held, 'port read')} recorded"
    where = f"{source.name}: lost step at frame {playback.frame:,} of {source.recording.frames:,}"
    return LostStep(f"{where}: the program {cause}, with PC at 0x{lost.core.pc:04X}{blame}")

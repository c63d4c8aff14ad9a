"""Follows an input recording. Its frames end after so many opcode fetches, and it answers every port read.

The clock never goes back. A frame that ends early waits for the beam, and after one that ends late
instructions are given less time until the program is level with the beam again.
"""

from ctypes import POINTER, Structure, c_int64, c_uint8
from typing import Any

from rubberkey.compiler.hints import outlined
from rubberkey.core import traps
from rubberkey_ula.logs import log_start

OFF, BETWEEN_FRAMES, IN_FRAME, TOO_MANY_READS, TOO_FEW_READS = range(5)
PROCEED, LOOK_AGAIN = 0, 1
STALLED = 128  # a reason for a run to end, beside those in traps.py: out of frames, in doubt, or out of step

# Where emulators disagree. Each is a bit of a reading, and a reading of 0 says no to all.
TAKES_AFTER_EI = 1  # EI ends a frame and a short one follows: the interrupt is taken all the same
HOLDS_AFTER_EI = 2  # EI ends a frame and a long one follows: the interrupt is held back
CLEARS_PARITY = 4  # LD A,I or LD A,R ends a frame: P/V is lost, as in an NMOS chip
EMPTY_FRAME_INTERRUPTS = 8  # even straight after a snapshot
LATER_SNAPSHOT_INTERRUPTS = 16  # it was taken before its frame's interrupt
SKIPS_LATER_SNAPSHOTS = 32
READS_LEAVE_PAGING = 64  # a read of 0x7FFD is not latched, as it is in a real 128K

REPEAT = 0xFFFF  # as a count of reads
_FETCH = 4  # T-states, at least
_ON_TIME = 64  # an interrupt this far into a frame could have come from the ULA
_LATE_ROUNDS = 4096  # of HALT, that may be passed in no time


class Playback(Structure):
    """The place that playback has reached in a recording."""

    _fields_ = (
        ("data", POINTER(c_uint8)),  # some frames, as the file has them; shared, and never written
        ("at", c_int64),  # of the next frame
        ("length", c_int64),
        ("first_read", c_int64),
        ("next_read", c_int64),
        ("end_of_reads", c_int64),
        ("part", c_int64),  # which of the recording's parts `data` is
        ("frame", c_int64),  # how many have been completed
        ("section_ends", c_int64),  # the value of `frame` at the next snapshot, or at the end
        ("ends_at", c_int64),  # in `fetches`
        ("began_in", c_int64),  # a frame of the ULA's
        ("behind", c_int64),  # T-states
        ("hurried_from", c_int64),  # when the last instruction began, if it is to be hurried; else 0
        ("logged", c_int64),  # by then
        ("leapt", c_int64),  # frames that the clock has passed over, to be in phase with a snapshot
        ("held_port", c_int64),  # of a read whose latching waits for the reading
        ("state", c_uint8),
        ("interrupt_due", c_uint8),
        ("reading", c_uint8),
        ("doubts", c_uint8),  # the bits of it that have mattered so far
        ("is_settled", c_uint8),  # the reading will not change; until then a doubt stalls the run
        ("in_doubt", c_uint8),  # it has stalled so
        ("is_exact", c_uint8),  # the recording has this machine's own timing
    )


def next_read(core: Any, port: int) -> int:
    playback = core.playback
    if playback.next_read == playback.end_of_reads:
        playback.state, core.deadline = TOO_MANY_READS, 0
        return 0xFF
    playback.next_read += 1
    value = playback.data[playback.next_read - 1]
    if core.find_latch(core.ula, 0, port) == 0:
        if not playback.is_settled:
            playback.in_doubt, playback.held_port, core.deadline = READS_LEAVE_PAGING, port, 0
        elif not _decide(playback, READS_LEAVE_PAGING):
            core.latch_devices(core.ula, core.t, port, value)
    return value


@outlined
def keep_step(core: Any) -> int:
    """Call between two stretches of instructions."""
    playback = core.playback
    if playback.in_doubt:
        return STALLED
    if playback.hurried_from:
        _hurry(core, playback)
    if playback.state == IN_FRAME:
        is_late = core.ula.frame != playback.began_in and not playback.is_exact
        if core.halted and is_late and 0 < playback.ends_at - core.fetches < _LATE_ROUNDS:
            core.fetches = playback.ends_at
        if core.fetches < playback.ends_at:
            return PROCEED
        _end_frame(core, playback)
        return LOOK_AGAIN
    if playback.state != BETWEEN_FRAMES or playback.at == playback.length:
        return STALLED
    if core.t >= core.until:
        return PROCEED
    playback.in_doubt = 0 if playback.is_settled else _doubt_ahead(core, playback)
    if not playback.in_doubt:
        _begin_frame(core, playback)
    return LOOK_AGAIN


def limit_stretch(core: Any) -> None:
    """Bring the deadline so near that the frame's last fetch cannot be passed."""
    playback = core.playback
    core.stops &= ~(traps.LOAD | traps.SAVE)
    safe = core.t + _FETCH * (playback.ends_at - core.fetches)
    if safe < core.deadline:
        core.deadline = safe
    if playback.behind:
        if core.halted or core.t > core.ula.timing.frame >> 1:
            playback.behind = 0
        else:
            playback.hurried_from, playback.logged, core.deadline = core.t, _logged(core.ula), 0


def _logged(ula: Any) -> int:
    return ula.log_ends[0] - log_start(ula.log_ends[0]) + ula.sound_counts[ula.frame & 3]


def _hurry(core: Any, playback: Playback) -> None:
    """What is seen or heard keeps its time, so the logs stay in order and within their bounds."""
    spare = core.t - playback.hurried_from - _FETCH
    playback.hurried_from = 0
    if spare > 0 and _logged(core.ula) == playback.logged:
        saved = spare if spare < playback.behind else playback.behind
        core.t -= saved
        playback.behind -= saved


def _end_frame(core: Any, playback: Playback) -> None:
    if playback.next_read != playback.end_of_reads:
        playback.state = TOO_FEW_READS
        return
    playback.state, playback.interrupt_due = BETWEEN_FRAMES, 1
    playback.frame += 1
    length = core.ula.timing.frame
    if core.t > _ON_TIME and playback.frame != playback.section_ends:  # as after a poke
        playback.is_exact = 0
    if core.ula.frame != playback.began_in:
        playback.behind = core.t if core.t > _ON_TIME else 0
    elif core.t > length >> 3 and playback.frame != playback.section_ends:  # a short frame shares the beam's
        core.t, playback.behind = length, 0


def _doubt_ahead(core: Any, playback: Playback) -> int:
    """The first that `_begin_frame` would meet, or 0."""
    fetches = playback.data[playback.at] | playback.data[playback.at + 1] << 8
    if not core.iff1:
        return 0
    if fetches == 0:
        return 0 if playback.interrupt_due else EMPTY_FRAME_INTERRUPTS
    if not playback.interrupt_due:
        return 0
    if core.interrupts_deferred_at == core.fetches:
        return TAKES_AFTER_EI if fetches <= 2 else HOLDS_AFTER_EI
    return CLEARS_PARITY if core.iff2_read_at == core.fetches else 0


def _begin_frame(core: Any, playback: Playback) -> None:
    data, at = playback.data, playback.at
    fetches, reads = data[at] | data[at + 1] << 8, data[at + 2] | data[at + 3] << 8
    playback.at = at + 4
    if reads != REPEAT:
        playback.first_read = playback.at
        playback.at += reads
        playback.end_of_reads = playback.at
    playback.next_read = playback.first_read
    if fetches == 0:
        playback.frame += 1
        if core.iff1 and not playback.interrupt_due:
            playback.interrupt_due = _decide(playback, EMPTY_FRAME_INTERRUPTS)
        return
    if playback.interrupt_due and core.iff1 and _is_taken(core, playback, fetches):
        if core.iff2_read_at == core.fetches and not _decide(playback, CLEARS_PARITY):
            core.iff2_read_at = 0
        core.take_interrupt()
    playback.state, playback.ends_at, playback.began_in = IN_FRAME, core.fetches + fetches, core.ula.frame


def _is_taken(core: Any, playback: Playback, next_fetches: int) -> bool:
    if core.interrupts_deferred_at != core.fetches:
        return True
    if next_fetches <= 2:  # one instruction, which is how an interrupt that had to wait is stored
        return _decide(playback, TAKES_AFTER_EI) == 1
    return _decide(playback, HOLDS_AFTER_EI) == 0


def _decide(playback: Playback, doubt: int) -> int:
    playback.doubts |= doubt
    return 1 if playback.reading & doubt else 0

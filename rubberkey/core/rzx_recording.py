"""Notes what an input recording needs: the fetches from one interrupt to the next, and every port read.

A frame is ended only where all players agree on what happens next. Anywhere else a snapshot says it.
"""

from ctypes import Structure, c_int64, c_uint8
from typing import Any

from rubberkey.compiler.hints import outlined

_MOST_FRAMES, _MOST_READS = 1024, 1 << 17
_LONG_FRAME = 40_000  # fetches; one more of the ULA's frames still fits in the format's 16 bits


class Transcript(Structure):
    """The frames and port reads of a recording, which Python empties after every run."""

    _fields_ = (
        ("began_at", c_int64),  # `fetches` at the start of the open frame
        ("wants_snapshot", c_int64),
        ("frame_count", c_int64),
        ("read_count", c_int64),
        ("fetches", c_int64 * (_MOST_FRAMES + 2)),
        ("reads_by_end", c_int64 * (_MOST_FRAMES + 2)),
        ("reads", c_uint8 * (_MOST_READS + 0x10000)),
    )


def note_reads(core: Any, value: int, count: int) -> None:
    transcript = core.transcript[0]
    for _ in range(count):
        transcript.reads[transcript.read_count] = value
        transcript.read_count += 1


def note_new_frame(core: Any) -> None:
    """Call when the ULA's frame has turned. If an interrupt may come, the frame ends there instead."""
    if core.iff1 == 0 and core.interrupts_deferred_at != core.fetches:
        _end_frame(core)
    elif core.fetches - core.transcript[0].began_at > _LONG_FRAME:
        _ask_for_snapshot(core)


def note_interrupt(core: Any) -> None:
    """Call before it is taken."""
    transcript, now = core.transcript[0], core.fetches
    if now == transcript.began_at or now == core.iff2_read_at or now == core.interrupts_deferred_at:
        _ask_for_snapshot(core)
    _end_frame(core)
    transcript.began_at += 1  # its acknowledgement is not counted


def _ask_for_snapshot(core: Any) -> None:
    core.transcript[0].wants_snapshot = 1
    core.until = 0


@outlined
def _end_frame(core: Any) -> None:
    transcript = core.transcript[0]
    if core.fetches != transcript.began_at:
        transcript.fetches[transcript.frame_count] = core.fetches - transcript.began_at
        transcript.reads_by_end[transcript.frame_count] = transcript.read_count
        transcript.frame_count += 1
        transcript.began_at = core.fetches
    if transcript.frame_count >= _MOST_FRAMES or transcript.read_count >= _MOST_READS:
        core.until = 0

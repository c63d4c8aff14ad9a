"""A program's work from each HALT to the next, which is what a frame budget limits."""

from collections.abc import Sequence
from typing import NamedTuple

from rubberkey.debug.frame_log import LoggedFrame


class Work(NamedTuple):
    """What was done between two HALTs, with the interrupt that ended the first."""

    tstates: int  # how long it took
    first_frame: int  # the frame in which it began, as `zx.frames` counts
    last_frame: int  # the frame in which it ended


def pieces(frames: Sequence[LoggedFrame], final_mark: int) -> list[Work]:
    """The work between HALTs, except where something loaded or BASIC reported. The last may be partial."""
    found: list[Work] = []
    piece, mark, previous = None, 0, None
    for frame in frames:
        if previous is not None and frame.number != previous + 1:  # a reset, a load or a step back
            piece = None
        previous = frame.number
        if frame.woken_after is not None:
            if piece and frame.mark == mark:
                found.append(piece._replace(tstates=piece.tstates + frame.woken_after))
            piece, mark = Work(frame.busy - frame.woken_after, frame.number, frame.number), frame.mark
        elif piece and frame.busy:
            piece = Work(piece.tstates + frame.busy, piece.first_frame, frame.number)
    return [*found, piece] if piece and mark == final_mark else found

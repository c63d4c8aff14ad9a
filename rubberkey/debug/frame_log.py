"""How busy each frame has been, gathered from the probe's ring."""

import ctypes
from typing import NamedTuple

from rubberkey.core.probe import FRAME_RING, Probe
from rubberkey.machine.machine import Machine

LONGEST_RUN = FRAME_RING // 2  # frames, between two gatherings


class LoggedFrame(NamedTuple):
    """One frame's busy T-states, and what became of its interrupt."""

    number: int  # as `zx.frames` was during it
    busy: int
    missed: bool  # its interrupt came while it was watched, and was not taken
    woken_after: int | None  # the part of `busy` before its interrupt ended a HALT, if it did
    mark: int  # `progress` at that moment


class FrameLog:
    def __init__(self, probe: Probe, machine: Machine) -> None:
        self._ring, self._machine = probe.frames, machine
        self.ended: list[LoggedFrame] = []
        self.begin()

    def begin(self) -> None:
        """Start logging from this frame, as is needed after any jump in time."""
        ctypes.memset(self._ring, 0, ctypes.sizeof(self._ring))
        self._frame = self._machine.ula.frame
        self._ring[self._frame % FRAME_RING].interrupts = self._is_past_interrupt

    @property
    def _is_past_interrupt(self) -> bool:
        return self._machine.core.t >= self._machine.model.timing.interrupt

    def gather(self) -> None:
        now = self._machine.ula.frame
        if not 0 <= now - self._frame < FRAME_RING:
            self.begin()
        for frame in range(self._frame, now):
            self.ended.append(self._logged(frame))
            use = self._ring[frame % FRAME_RING]
            use.busy = use.interrupts = use.woken = 0
        self._frame = now

    def unfinished(self) -> LoggedFrame | None:
        """The frame that is under way. The overshoot of a run that ended with a frame is not one."""
        return self._logged(self._frame) if self._is_past_interrupt else None

    @property
    def busy_so_far(self) -> int:
        return self._ring[self._frame % FRAME_RING].busy

    def _logged(self, frame: int) -> LoggedFrame:
        use = self._ring[frame % FRAME_RING]
        woken_after = use.woken_after if use.woken else None
        # A bare Z80's frames have no interrupt to miss.
        missed = bool(self._machine.model.timing.interrupt) and not use.interrupts
        return LoggedFrame(frame - self._machine.first_frame, use.busy, missed, woken_after, use.mark)

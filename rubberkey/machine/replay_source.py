"""The RZX recording that a machine is playing, and the part of it that compiled code is reading."""

import ctypes
from typing import NamedTuple

from rubberkey.core.rzx_playback import Playback
from rubberkey.machine.options import MachineOptions
from rubberkey_media.rzx import Recording


class BestReading:
    """The reading that keeps step for longest, once any copy of the machine has had to find it."""

    reading: int | None = None


class ReplaySource(NamedTuple):
    """A recording to play. It never changes, so forks and checkpoints share it; the core has the position."""

    name: str  # for messages
    recording: Recording  # with all its snapshots in it
    options: MachineOptions
    best: BestReading
    section: int = 0
    data: bytes = b""

    def connect(self, playback: Playback) -> None:
        playback.data = ctypes.cast(self.data, ctypes.POINTER(ctypes.c_uint8))  # type: ignore[arg-type]

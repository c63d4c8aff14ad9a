"""An input recording in a machine: the part of it that compiled code is reading."""

import ctypes
from typing import NamedTuple

from rubberkey.core.rzx_playback import Cue
from rubberkey.machine.options import MachineOptions
from rubberkey_media.rzx import Recording


class Verdict:
    """The reading that keeps step for longest, once any copy of the machine has had to find it."""

    reading: int | None = None


class ReplaySource(NamedTuple):
    """Never changes, so forks and checkpoints share it. The position is in the `Cue`."""

    name: str  # for messages
    recording: Recording  # with all its snapshots in it
    options: MachineOptions
    verdict: Verdict
    section: int = 0
    data: bytes = b""

    def connect(self, cue: Cue) -> None:
        cue.data = ctypes.cast(self.data, ctypes.POINTER(ctypes.c_uint8))  # type: ignore[arg-type]

"""The machine's sound as a .wav."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rubberkey import files
from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey_media.errors import MediaError
from rubberkey_ula.sound import SAMPLE_RATE

_MOST_HOURS = 13  # the format counts bytes in 32 bits


@contextmanager
def wav(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    with files.replacing(path) as temporary, sound_track(machine, temporary) as add_frame:
        yield add_frame


@contextmanager
def sound_track(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    with path.open("wb") as file, wave.open(file, "wb") as track:
        track.setnchannels(1)
        track.setsampwidth(2)
        track.setframerate(SAMPLE_RATE)

        def add_frame() -> None:
            if track.tell() > _MOST_HOURS * 3600 * SAMPLE_RATE:
                raise MediaError(f"a recording holds at most {_MOST_HOURS} hours of sound")
            track.writeframesraw(output.sound(machine.core).tobytes())

        yield add_frame

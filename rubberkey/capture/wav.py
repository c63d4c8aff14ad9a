"""The machine's sound as a .wav."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rubberkey.files import writing
from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey_media.errors import MediaError
from rubberkey_ula.sound import SAMPLE_RATE

_MOST_HOURS = 13  # in mono; the format counts bytes in 32 bits


@contextmanager
def wav(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    with writing.replacing(path) as temporary, sound_track(machine, temporary) as add_frame:
        yield add_frame


@contextmanager
def sound_track(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    with path.open("wb") as file, wave.open(file, "wb") as track:
        layout = machine.stereo
        track.setnchannels(2 if layout else 1)
        track.setsampwidth(2)
        track.setframerate(SAMPLE_RATE)

        hours = _MOST_HOURS // track.getnchannels()

        def add_frame() -> None:
            if track.tell() > hours * 3600 * SAMPLE_RATE:
                raise MediaError(f"a recording holds at most {hours} hours of sound")
            samples = output.stereo_sound(machine.core, layout) if layout else output.sound(machine.core)
            track.writeframesraw(samples.tobytes())

        yield add_frame

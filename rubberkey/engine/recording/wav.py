"""The machine's sound as a .wav."""

from __future__ import annotations

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rubberkey import files
from rubberkey_media.errors import MediaError
from rubberkey_ula.sound import SAMPLE_RATE

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum

_MOST_HOURS = 13  # the format counts bytes in 32 bits


@contextmanager
def wav(zx: Spectrum, path: Path) -> Iterator[Callable[[], None]]:
    with files.replacing(path) as temporary, sound_track(zx, temporary) as add_frame:
        yield add_frame


@contextmanager
def sound_track(zx: Spectrum, path: Path) -> Iterator[Callable[[], None]]:
    with path.open("wb") as file, wave.open(file, "wb") as track:
        track.setnchannels(1)
        track.setsampwidth(2)
        track.setframerate(SAMPLE_RATE)

        def add_frame() -> None:
            if track.tell() > _MOST_HOURS * 3600 * SAMPLE_RATE:
                raise MediaError(f"a recording holds at most {_MOST_HOURS} hours of sound")
            track.writeframesraw(zx.sound.tobytes())

        yield add_frame

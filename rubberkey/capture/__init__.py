"""Writes a run as GIF, MP4, WAV, PNG frames or RZX."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rubberkey.capture.gif import gif
from rubberkey.capture.mp4 import mp4
from rubberkey.capture.png_frames import numbered_pngs
from rubberkey.capture.rzx import rzx
from rubberkey.capture.wav import wav
from rubberkey.engine.engine import Engine
from rubberkey.errors import Error, UsageError, blaming
from rubberkey.files import opening

# Each is a context manager that gives a function to call after every frame.
_WRITERS = {".gif": gif, ".wav": wav, ".mp4": mp4, ".png": numbered_pngs}


@contextmanager
def recording(engine: Engine, path: str | os.PathLike[str]) -> Iterator[None]:
    """Record a block. The file is kept even if that raises, since one then wants to see what happened.

    If the file itself cannot be written, the run raises `Error` and the recording is dropped.
    """
    extension = opening.extension_of(path)
    if extension != ".rzx" and extension not in _WRITERS:
        raise UsageError(f"{path}: a recording is a .gif, .wav, .mp4, .rzx or numbered .png files")
    engine.refuse_to_overwrite(path)
    output = ExitStack()

    def observe() -> None:
        try:
            with blaming(path):
                add_frame()
        except Error as error:
            engine.frame_hooks.remove(observe)
            output.__exit__(Error, error, None)
            raise

    if extension == ".rzx":
        output.enter_context(rzx(engine, Path(path)))
    else:
        add_frame = output.enter_context(_WRITERS[extension](engine.machine, Path(path)))
        engine.frame_hooks.append(observe)
    try:
        yield
    finally:
        if observe in engine.frame_hooks:
            engine.frame_hooks.remove(observe)
        output.close()

"""`assert_sound`, and the WAV files that hold its golden sounds."""

import hashlib
import io
import wave
from pathlib import Path

import numpy as np

from rubberkey.api.spectrum import Spectrum
from rubberkey.arguments import whole_number
from rubberkey.errors import Error, UsageError, blaming
from rubberkey.files import opening, writing
from rubberkey.frontends import golden
from rubberkey.frontends.pytest_plugin.current_test import RunningTest, Update
from rubberkey.frontends.pytest_plugin.sound_difference import Samples, SoundDifference
from rubberkey_media.messages import printable
from rubberkey_ula.sound import SAMPLE_RATE

_MOST_FRAMES = 15_000  # five minutes


def check(test: RunningTest, zx: Spectrum, name: str, frames: int) -> None:
    __tracebackhide__ = True
    if not isinstance(zx, Spectrum) or not isinstance(name, str):
        raise UsageError('assert_sound takes a machine and a name, as in assert_sound(spectrum, "tune")')
    path = test.golden_path("sound", "sounds", name, ".wav")
    actual = _listen(zx, whole_number("frames", frames, _MOST_FRAMES, lowest=1))
    expected = problem = None
    try:
        if not path.exists():
            problem = f"{path}: there is no such golden sound"
        elif not np.array_equal(expected := _read(path), actual):
            problem = f"{path}: {SoundDifference(expected, actual)}"
    except Error as error:
        problem = str(error)

    if test.item.config.getoption("update_sounds"):
        if problem:
            _write(path, actual)
        digest = hashlib.sha256(actual.tobytes()).hexdigest()
        test.updates.append(Update("sound", str(path), path.stem, digest, is_new=bool(problem)))
    elif problem:
        test.sounds.append((path.stem, expected, actual))
        raise AssertionError(f"{problem}\nIf the sound is right, run pytest --update-sounds")


def leave_evidence(folder: Path, name: str, expected: Samples | None, actual: Samples) -> str:
    """Save both sounds and a picture of their difference. Gives where they are."""
    lines = []
    try:
        for kind, samples in ("golden", expected), ("actual", actual):
            if samples is not None:
                _write(path := folder / f"{name}-{kind}.wav", samples)
                lines.append(f"{kind + ':':<12}{printable(str(path))}")
        if expected is not None:
            path = folder / f"{name}-difference.png"
            golden.write_png(path, SoundDifference(expected, actual).picture())
            lines.append(f"{'difference:':<12}{printable(str(path))}")
    except Error as error:
        lines.append(f"not saved: {error}")  # the failure itself matters more
    return "\n".join(lines)


def _listen(zx: Spectrum, frames: int) -> Samples:
    """Run on, past any breakpoint, and give the sound of the frames that are completed."""
    heard: list[Samples] = []
    while len(heard) < frames:
        before = zx.frames
        zx.run(frames=1)
        if zx.frames != before:
            heard.append(np.array(zx.stereo_sound if zx.stereo else zx.sound[:, None]))
    return np.concatenate(heard)


def _write(path: Path, samples: Samples) -> None:
    data = io.BytesIO()
    with wave.open(data, "wb") as track:
        track.setparams((samples.shape[1], 2, SAMPLE_RATE, len(samples), "NONE", ""))
        track.writeframes(samples.tobytes())
    with blaming(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with writing.replacing(path) as temporary:
        temporary.write_bytes(data.getvalue())


def _read(path: Path) -> Samples:
    data = opening.read_bytes(path)
    try:
        with wave.open(io.BytesIO(data)) as track:
            channels, width, rate, count, *_ = track.getparams()
            if (width, rate) != (2, SAMPLE_RATE) or channels > 2:
                raise Error(f"{path}: a golden sound has 16 bits at {SAMPLE_RATE:,} Hz, in mono or stereo")
            return np.frombuffer(track.readframes(count), np.int16).reshape(count, channels)
    except (wave.Error, EOFError, ValueError, RuntimeError):
        is_pointer = data.startswith(b"version https://git-lfs")
        cause = "a Git LFS pointer, not the sound itself" if is_pointer else "not a WAV, or a damaged one"
        raise Error(f"{path}: {cause}") from None

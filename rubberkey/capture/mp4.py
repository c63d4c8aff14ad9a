"""An MP4 video, H.264 with AAC. ffmpeg encodes the picture as it comes, and adds the sound at the end."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

from rubberkey.capture.frame_rate import frame_seconds
from rubberkey.capture.wav import sound_track
from rubberkey.files import writing
from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey.machine.output import SIZE
from rubberkey_media.errors import MediaError

# Players want colour at half resolution, so the picture is doubled to keep each pixel's own.
_ENCODE = (
    "-vf scale=2*iw:2*ih:flags=neighbor:out_color_matrix=bt709 -pix_fmt yuv420p "
    "-colorspace bt709 -c:v libx264 -preset veryfast -tune animation -crf 16"
)
_JOIN = "-c:v copy -c:a aac -b:a 128k -movflags +faststart"


@contextmanager
def mp4(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    period = frame_seconds(machine)
    raw = f"-f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -framerate {1 / period} -i -"
    with (
        writing.replacing(path) as temporary,
        # Beside the result, because the system's temporary folder may be in memory.
        tempfile.TemporaryDirectory(prefix=f"{temporary.name}.", dir=temporary.parent) as folder,
    ):
        picture, sound = Path(folder, "picture.mp4"), Path(folder, "sound.wav")
        with (
            _ffmpeg(*raw.split(), *_ENCODE.split(), picture) as send,
            sound_track(machine, sound) as add_sound,
        ):
            recorded, sent = Fraction(), 0

            def add_frame() -> None:
                nonlocal recorded, sent
                add_sound()
                recorded += frame_seconds(machine)  # a snapshot may bring the other model's rate
                while sent < round(recorded / period):
                    send(output.picture(machine.core).tobytes())
                    sent += 1

            yield add_frame
            if not sent:
                add_frame()
        with _ffmpeg("-i", picture, "-i", sound, *_JOIN.split(), temporary):
            pass


@contextmanager
def _ffmpeg(*words: str | Path) -> Iterator[Callable[[bytes], None]]:
    """Run ffmpeg. Gives a function that writes to its input, and waits for it at the end."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [_program(), "-y", "-nostdin", "-loglevel", "error", *words],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            # Out of Ctrl-C's reach, so that the file can still be finished. Windows needs the second.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

        def check() -> None:
            process.communicate()
            if process.returncode:
                log.seek(0)
                said = log.readline().decode(errors="replace").strip()
                raise MediaError(f"ffmpeg failed: {said or f'status {process.returncode}'}")

        def send(data: bytes) -> None:
            assert process.stdin
            try:
                process.stdin.write(data)
            except OSError:  # a closed pipe, which Windows calls an invalid argument
                check()
                raise

        try:
            yield send
            check()
        finally:
            process.kill()
            with suppress(OSError), process:
                pass


def _program() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise MediaError("MP4 needs the mp4 extra: pip install imageio-ffmpeg") from None

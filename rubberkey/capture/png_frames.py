"""A PNG for each frame: `a.png` stands for a-000001.png, a-000002.png and so on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rubberkey.errors import Error, warn
from rubberkey.files import writing
from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey_media import screen


@contextmanager
def numbered_pngs(machine: Machine, path: Path) -> Iterator[Callable[[], None]]:
    if not path.parent.is_dir():
        raise Error(f"{path}: there is no such folder")
    written = 0

    def following() -> Path:
        return path.with_stem(f"{path.stem}-{written + 1:06}")

    def add_frame() -> None:
        nonlocal written
        with writing.replacing(following()) as temporary:
            temporary.write_bytes(screen.png(output.picture(machine.core)))
        written += 1

    yield add_frame
    if following().exists():  # a video tool would run on into them
        warn(path, [f"{following().name} and any after it are left from an earlier recording"])

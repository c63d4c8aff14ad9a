"""A PNG for each frame: `a.png` stands for a-000001.png, a-000002.png and so on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rubberkey import files
from rubberkey.errors import Error, warn

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum


@contextmanager
def numbered_pngs(zx: Spectrum, path: Path) -> Iterator[Callable[[], None]]:
    if not path.parent.is_dir():
        raise Error(f"{path}: there is no such folder")
    written = 0

    def following() -> Path:
        return path.with_stem(f"{path.stem}-{written + 1:06}")

    def add_frame() -> None:
        nonlocal written
        with files.replacing(following()) as temporary:
            temporary.write_bytes(zx.screen._repr_png_())
        written += 1

    yield add_frame
    if following().exists():  # a video tool would run on into them
        warn(path, [f"{following().name} and any after it are left from an earlier recording"])

"""A PNG for each frame: `a.png` stands for a-000001.png, a-000002.png and so on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from rubberkey import files
from rubberkey.errors import Error

if TYPE_CHECKING:
    from rubberkey.spectrum import Spectrum


@contextmanager
def numbered_pngs(zx: Spectrum, path: Path) -> Iterator[Callable[[], None]]:
    if not path.parent.is_dir():
        raise Error(f"{path}: there is no such folder")
    numbers = count(1)

    def add_frame() -> None:
        with files.replacing(path.with_stem(f"{path.stem}-{next(numbers):06}")) as temporary:
            temporary.write_bytes(zx.screen._repr_png_())

    yield add_frame

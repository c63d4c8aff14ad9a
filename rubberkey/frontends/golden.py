"""Compares a machine's picture with a golden PNG or .scr, and leaves the evidence when a test fails."""

import io
import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.errors import Error, blaming
from rubberkey.files import opening, writing
from rubberkey.machine import memory_picture, output, screens
from rubberkey.machine.output import FULL_SIZE, SIZE
from rubberkey.ocr.screen_text import readable_text
from rubberkey_media import screen
from rubberkey_media.messages import printable
from rubberkey_media.screen import Pixels

FAILURES = "rubberkey-failures"
_SIZES = (SIZE, FULL_SIZE, (256, 192))
_HIGHLIGHT = (255, 0, 64)


class Difference(NamedTuple):
    """A golden frame, and the picture that does not match it."""

    golden: Pixels
    actual: Pixels

    @property
    def wrong(self) -> np.ndarray:
        return np.asarray((self.golden != self.actual).any(axis=2))

    def __str__(self) -> str:
        rows, columns = np.nonzero(self.wrong)
        count = "1 pixel differs" if len(rows) == 1 else f"{len(rows):,} pixels differ"
        return f"{count}, within x {columns.min()}-{columns.max()} and y {rows.min()}-{rows.max()}"

    def picture(self) -> Pixels:
        """Side by side: the golden frame, the actual one, and a pale copy with the wrong pixels in red."""
        marked = (self.actual.mean(axis=2, keepdims=True) / 4 + 176).astype(np.uint8).repeat(3, axis=2)
        marked[self.wrong] = _HIGHLIGHT
        gap = np.full((len(marked), 4, 3), 128, np.uint8)
        return np.hstack([self.golden, gap, self.actual, gap, marked])


def compare(zx: Spectrum, path: str | os.PathLike[str]) -> Difference | None:
    """How the picture differs from a golden frame, in the nearer phase of FLASH. None if either matches."""
    golden = _read(path)
    (height, width, _), engine = golden.shape, engine_of(zx)
    core = memory_picture.pictured(engine.machine, engine.shows_memory)
    phases = [Difference(golden, output.picture(core, (width, height), p)) for p in (False, True)]
    nearer = min(phases, key=lambda difference: difference.wrong.sum())
    return nearer if nearer.wrong.any() else None


def mismatch(zx: Spectrum, path: str | os.PathLike[str]) -> str | None:
    """For `run --expect`: what to tell the user, unless the picture is the golden one."""
    is_scr = Path(path).suffix.lower() == ".scr"
    if not os.path.exists(path):
        raise Error(f"{path}: no such file; {'--scr' if is_scr else '--png'} in place of --expect makes it")
    if is_scr:
        return _memory_mismatch(zx, path)
    difference = compare(zx, path)
    if difference is None:
        return None
    evidence = leave_evidence(zx, Path(FAILURES), Path(path).stem, difference)
    return f"{printable(str(path))}: {difference}\n{evidence}"


def _memory_mismatch(zx: Spectrum, path: str | os.PathLike[str]) -> str | None:
    """As `mismatch`, for a .scr. Bytes count even where they do not show, and the border does not."""
    data = opening.read_bytes(path)
    with blaming(path):
        golden = screen.read(data)
    actual = replace(screens.take(engine_of(zx).machine), border=golden.border)
    wanted, found = golden.stored(), actual.stored()
    if wanted == found:
        return None
    if len(wanted) == len(found):
        wrong = [at for at, (a, b) in enumerate(zip(wanted, found, strict=True)) if a != b]
        count, at = "1 byte differs" if len(wrong) == 1 else f"{len(wrong):,} bytes differ", wrong[0]
        words = f"{count}, from offset {at}, which is 0x{found[at]:02X} and not 0x{wanted[at]:02X}"
    else:
        words = f"a screen of {len(wanted):,} bytes, where the machine's mode has {len(found):,}"
    pictures = Difference(golden.pixels(), actual.pixels())
    is_comparable = pictures.golden.shape == pictures.actual.shape
    evidence = leave_evidence(zx, Path(FAILURES), Path(path).stem, pictures if is_comparable else None)
    return f"{printable(str(path))}: {words}\n{evidence}"


def leave_evidence(zx: Spectrum, folder: Path, name: str, difference: Difference | None) -> str:
    """Save the picture, the difference and a snapshot. Gives the screen as text, and where they are."""
    rule, engine = "-" * 32, engine_of(zx)
    lines = [rule, readable_text(engine.machine, engine.font), rule]
    pictures = {"actual": zx.screen.pixels}
    if difference:
        pictures["difference"] = difference.picture()
    try:
        for kind, pixels in pictures.items():
            path = folder / f"{name}-{kind}.png"
            write_png(path, pixels)
            lines.append(f"{kind + ':':<12}{printable(str(path))}")
        path = folder / f"{name}.szx"
        with warnings.catch_warnings(action="ignore"):
            zx.save(path)
        lines.append(f"{'snapshot:':<12}{printable(str(path))}")
    except Error as error:
        lines.append(f"not saved: {error}")  # the failure itself matters more
    return "\n".join(lines)


def write_png(path: Path, pixels: Pixels) -> None:
    with blaming(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    writing.write_atomically(path, screen.png(pixels))


def _read(path: str | os.PathLike[str]) -> Pixels:
    from PIL import Image

    data = opening.read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            if image.size in _SIZES:
                return np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        is_pointer = data.startswith(b"version https://git-lfs")
        cause = "a Git LFS pointer, not the picture itself" if is_pointer else "not a PNG, or a damaged one"
        raise Error(f"{path}: {cause}") from None
    sizes = ", ".join(f"{width} x {height}" for width, height in _SIZES)
    raise Error(f"{path}: {image.width} x {image.height} pixels, where a golden frame is one of {sizes}")

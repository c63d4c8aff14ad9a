"""Runs a snapshot of any model in Fuse, with no display, and reads its registers at a given moment."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

from rubberkey import Spectrum
from rubberkey.api.handle import engine_of
from rubberkey.machine import contention
from rubberkey_ula.models import MODELS
from rubberkey_ula.paging import PAGE

REGISTERS = ("pc", "sp", "bc", "de", "hl", "ix")
MID_FRAME = 30_000  # where every run stops, since no interrupt is due there
_TRIES = 20  # now and then it hangs, crashes or stops at the breakpoint again and again


def _rom_options(zx: Spectrum, folder: Path) -> Iterator[str]:
    name = {"16k": "16", "48k": "48", "128k": "128"}.get(zx.model, zx.model)
    image = engine_of(zx).machine.board.rom + bytes(PAGE) * (zx.model == "pentagon")  # a blank TR-DOS
    for number, start in enumerate(range(0, len(image), PAGE)):
        (path := folder / f"{zx.model}-{number}.rom").write_bytes(image[start : start + PAGE])
        yield from (f"--rom-{name}-{number}" if len(image) > PAGE else f"--rom-{name}", str(path))


def timed_run(
    fuse: str, zx: Spectrum, snapshot: Path, frames: int, timeout: float = 30
) -> tuple[list[int], float]:
    """The registers, and the seconds of the try that worked.

    `zx` lends its ROMs. A snapshot that stops Fuse at an error box ends in a timeout.
    """
    stop = f"break time {MID_FRAME} if spectrum:frames >= {frames}"
    script = "\n".join([stop, "commands 1", *(f"print z80:{name}" for name in REGISTERS), "exit 0", "end"])
    machine = {"16k": "16", "48k": "48", "128k": "128", "tc2048": "2048"}.get(zx.model, zx.model)
    words = [fuse, "--machine", machine, "--no-sound", "--speed", "1000000", "--rate", "1000"]
    words += [*_rom_options(zx, snapshot.parent), "--debugger-command", script, str(snapshot)]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "HOME": str(snapshot.parent)}
    for _ in range(_TRIES):
        with suppress(subprocess.SubprocessError):
            started = time.perf_counter()
            printed = subprocess.check_output(
                words, env=environment, stderr=subprocess.STDOUT, timeout=timeout
            )
            taken = time.perf_counter() - started
            registers = [int(word, 16) for word in printed.split() if word.startswith(b"0x")]
            if len(registers) == len(REGISTERS):
                return registers, taken
    raise RuntimeError(f"Fuse failed {_TRIES} times on {snapshot.name}")


def own_registers_after(zx: Spectrum, frames: int) -> list[int]:
    zx.run(frames=frames)
    zx.run(tstates=MID_FRAME)
    return [getattr(zx.registers, name) for name in REGISTERS]


@contextmanager
def fuses_contention() -> Iterator[None]:
    """On the +2A and +3 Fuse lacks the wait at a line's 129th T-state, which real machines show."""
    shorter = {
        (model, False): contention.tables(
            replace(model, contention=model.contention._replace(waits=model.contention.waits[:128])), False
        )
        for model in (MODELS["plus2a"], MODELS["plus3"])
    }
    _in_use.append(shorter)
    with mock.patch.dict(contention.KEPT, shorter):
        yield


_in_use: list[object] = []  # machines go on pointing at their tables

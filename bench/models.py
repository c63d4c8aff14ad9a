"""Each model but the 48K and 128K against Fuse, from the same snapshot to the same registers."""

import shutil
import time
from pathlib import Path

from bench import workloads
from bench.measure import alternate, require_same, row, speed_row
from bench.peers import fuse
from rubberkey import Spectrum
from rubberkey.machine import boards
from rubberkey_ula.models import MODELS

FRAMES, ROUNDS = 10_000, 5
_CANNOT_RUN = {("16k", "game.asm")}  # it lies above 0x8000


def against_fuse(work: str, zx: Spectrum, snapshot: Path, program: str) -> None:
    states = {}

    def ours() -> float:
        zx.load(snapshot)
        started = time.perf_counter()
        states["ours"] = fuse.own_registers_after(zx, FRAMES)
        return time.perf_counter() - started

    def run_fuse(frames: int) -> float:
        started = time.perf_counter()
        states["theirs"] = fuse.registers_after(program, zx, snapshot, frames)
        return time.perf_counter() - started

    def theirs() -> float:
        start_up = run_fuse(1)
        taken = run_fuse(FRAMES) - start_up
        require_same(work, states["ours"], states["theirs"])
        return taken

    speed_row(work, "Fuse", alternate(ours, theirs, ROUNDS), FRAMES, "frames/s")


def main(scratch: Path) -> None:
    program, snapshot = shutil.which("fuse-sdl"), scratch / "work.z80"
    for model in MODELS.values():
        for name, source in workloads.MACHINE_PROGRAMS.items():
            work = f"{model.title}: busy {name}"
            if model.name in ("48k", "128k") or (model.name, source) in _CANNOT_RUN:
                continue
            if not program or not boards.is_available(model):
                row(work, "Fuse", "", ours="its ROM not found" if program else "fuse-sdl not found")
                continue
            with fuse.fuses_contention():
                zx = workloads.machine(model.name, source)
                fuse.own_registers_after(zx, 1)  # Fuse would miss an interrupt that is due as it loads
                zx.save(snapshot)
                against_fuse(work, zx, snapshot, program)

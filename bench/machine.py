"""Whole machines with contention on, against SkoolKit and Fuse, from the same snapshot to the same state."""

import shutil
import zlib
from pathlib import Path

from bench import peers, workloads
from bench.measure import alternate, one_core, require_same, row, seconds, speed_row
from bench.peers import fuse
from rubberkey import Spectrum

FRAMES, ROUNDS = 3000, 15
FUSE_FRAMES, FUSE_ROUNDS = 10_000, 7
FRAME_LENGTHS = {"48k": 69_888, "128k": 70_908}


def resumed(snapshot: Path) -> Spectrum:
    zx = Spectrum(kempston=False)
    zx.load(snapshot)
    return zx


def run_to_mid_frame(zx: Spectrum, frames: int) -> None:
    zx.run(frames=frames)
    zx.run(tstates=fuse.MID_FRAME)


def against_skoolkit(work: str, snapshot: Path, translated: bool = False) -> None:
    zx = resumed(snapshot)
    if translated:
        zx.translate()
    with one_core(), peers.driver("drive_skoolkit.py", snapshot) as peer:

        def theirs() -> float:
            now = zx.frames * FRAME_LENGTHS[zx.model] + zx.frame_tstate
            taken, state = peer(now)
            require_same(work, [now, zx.registers.pc, zlib.crc32(zx.memory[0x4000:0x5B00])], state)
            return taken

        pairs = alternate(lambda: seconds(lambda: run_to_mid_frame(zx, FRAMES)), theirs, ROUNDS)
    speed_row(work, "SkoolKit CCMIOSimulator", pairs, FRAMES, "frames/s")


def against_fuse(work: str, zx: Spectrum, snapshot: Path, program: str) -> None:
    states: dict[str, list[int]] = {}

    def ours() -> float:
        zx.load(snapshot)
        return seconds(lambda: states.update(ours=fuse.own_registers_after(zx, FUSE_FRAMES)))

    def theirs() -> float:
        _, start_up = fuse.timed_run(program, zx, snapshot, 1)
        registers, taken = fuse.timed_run(program, zx, snapshot, FUSE_FRAMES)
        require_same(work, states["ours"], registers)
        return taken - start_up

    with one_core():
        speed_row(work, "Fuse", alternate(ours, theirs, FUSE_ROUNDS), FUSE_FRAMES, "frames/s")


def main(scratch: Path) -> None:
    program, snapshot = shutil.which("fuse-sdl"), scratch / "work.z80"
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            work = f"{model.upper()}: busy {name}"
            zx = workloads.machine(model, source)
            run_to_mid_frame(zx, 1)  # Fuse would miss an interrupt that is due as it loads
            zx.save(snapshot)
            against_skoolkit(work, snapshot)
            if program:
                against_fuse(work, zx, snapshot, program)
            else:
                row(work, "Fuse", "", ours="fuse-sdl not found")

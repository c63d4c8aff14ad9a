"""Whole machines with contention on, against SkoolKit and Fuse, from the same snapshot to the same state."""

import os
import shutil
import subprocess
import time
import zlib
from contextlib import suppress
from pathlib import Path

import rubberkey_roms as roms
from bench import peers, workloads
from bench.measure import alternate, require_same, row, seconds, speed_row
from rubberkey import Spectrum
from rubberkey_ula.models import MODELS

FRAMES, ROUNDS = 3000, 15
FUSE_FRAMES, FUSE_ROUNDS = 10_000, 7
FUSE_TRIES = 3  # now and then it hangs or crashes
FRAME_LENGTHS = {"48k": 69_888, "128k": 70_908}
MID_FRAME = 30_000  # where every run stops, since no interrupt is due there


def resumed(snapshot: Path) -> Spectrum:
    zx = Spectrum(kempston=False)
    zx.load(snapshot)
    return zx


def run_to_mid_frame(zx: Spectrum, frames: int) -> None:
    zx.run(frames=frames)
    zx.run(tstates=MID_FRAME)


def against_skoolkit(work: str, snapshot: Path, translated: bool = False) -> None:
    zx = resumed(snapshot)
    if translated:
        zx.translate()
    with peers.driver("drive_skoolkit.py", snapshot) as peer:

        def theirs() -> float:
            now = zx.frames * FRAME_LENGTHS[zx.model] + zx.frame_tstate
            taken, state = peer(now)
            require_same(work, [now, zx.registers.pc, zlib.crc32(zx.memory[0x4000:0x5B00])], state)
            return taken

        pairs = alternate(lambda: seconds(lambda: run_to_mid_frame(zx, FRAMES)), theirs, ROUNDS)
    speed_row(work, "SkoolKit CCMIOSimulator", pairs, FRAMES, "frames/s")


def against_fuse(work: str, snapshot: Path, fuse: str) -> None:
    model = resumed(snapshot).model
    command = [fuse, "--machine", model[:-1], "--no-sound", "--speed", "1000000", "--rate", "1000"]
    for page, option in enumerate(["--rom-48"] if model == "48k" else ["--rom-128-0", "--rom-128-1"]):
        rom = snapshot.with_name(f"{page}.rom")
        rom.write_bytes(roms.genuine(MODELS[model].roms)[page * roms.PAGE :][: roms.PAGE])
        command += [option, str(rom)]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "HOME": str(snapshot.parent)}
    names, states = ("pc", "sp", "bc", "de", "hl", "ix"), {}

    def ours() -> float:
        zx = resumed(snapshot)
        taken = seconds(lambda: run_to_mid_frame(zx, FUSE_FRAMES))
        states["ours"] = [getattr(zx.registers, name) for name in names]
        return taken

    def run_fuse(frames: int) -> float:
        stop = f"break time {MID_FRAME} if spectrum:frames >= {frames}"
        script = "\n".join([stop, "commands 1", *(f"print z80:{name}" for name in names), "exit 0", "end"])
        words = [*command, "--debugger-command", script, str(snapshot)]
        for _ in range(FUSE_TRIES):
            with suppress(subprocess.SubprocessError):
                started = time.perf_counter()
                printed = subprocess.check_output(
                    words, env=environment, stderr=subprocess.STDOUT, timeout=30
                )
                states["theirs"] = [int(word, 16) for word in printed.split() if word.startswith(b"0x")]
                return time.perf_counter() - started
        raise SystemExit(f"{work}: Fuse failed {FUSE_TRIES} times")

    def theirs() -> float:
        start_up = run_fuse(1)
        taken = run_fuse(FUSE_FRAMES) - start_up
        require_same(work, states["ours"], states["theirs"])
        return taken

    speed_row(work, "Fuse", alternate(ours, theirs, FUSE_ROUNDS), FUSE_FRAMES, "frames/s")


def main(scratch: Path) -> None:
    fuse, snapshot = shutil.which("fuse-sdl"), scratch / "work.z80"
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            work = f"{model.upper()}: busy {name}"
            zx = workloads.machine(model, source)
            run_to_mid_frame(zx, 1)  # Fuse would miss an interrupt that is due as it loads
            zx.save(snapshot)
            against_skoolkit(work, snapshot)
            if fuse:
                against_fuse(work, snapshot, fuse)
            else:
                row(work, "Fuse", "", ours="fuse-sdl not found")

"""Translated code, against our own interpreter and against SkoolKit."""

import os
import subprocess
import sys
import time
from pathlib import Path

from bench import machine, workloads
from bench.measure import alternate, require_same, row, seconds, speed_row, translation_on
from rubberkey import Spectrum

FRAMES, ROUNDS = 1000, 15
AGAINST = "ours, interpreted"


def against_interpreter(work: str, snapshot: Path) -> None:
    translated, interpreted = machine.resumed(snapshot), machine.resumed(snapshot)
    with translation_on():
        translated.translate()
    states = set()

    def timed(start: Spectrum) -> float:
        zx = start.fork()
        taken = seconds(lambda: zx.run(frames=FRAMES))
        states.add((zx.tstates, zx.registers.pc, zx.registers.hl, bytes(zx.memory)))
        return taken

    pairs = alternate(lambda: timed(translated), lambda: timed(interpreted), ROUNDS)
    require_same(work, len(states), 1)
    speed_row(work, AGAINST, pairs, FRAMES, "frames/s")


def zexdoc(program: Path, scratch: Path) -> None:
    """The first translated run compiles as it goes, and the second finds that in the cache."""

    def cpm(path: Path) -> tuple[float, bytes]:
        command, started = [sys.executable, "-m", "rubberkey", "cpm", path], time.perf_counter()
        environment = os.environ | {"RUBBERKEY_CACHE": str(scratch / "cache")}
        printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        return time.perf_counter() - started, printed.rpartition(b" T-states")[0]  # without its own timing

    (scratch / "short.com").write_bytes(b"\x0e\x02\x1e.\xcd\x05\x00\xc9")  # prints a full stop
    cpm(scratch / "short.com")  # compiles the interpreter
    interpreted, expected = cpm(program)
    for run in "first", "second":
        work = f"zexdoc, {run} run, the whole command"
        with translation_on():
            taken, printed = cpm(program)
        require_same(work, printed, expected)
        row(work, AGAINST, f"{interpreted / taken:.2f}x", ours=f"{taken:.1f} s")


def main(scratch: Path) -> None:
    snapshot = scratch / "work.z80"
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            work = f"{model.upper()}: busy {name}, translated"
            machine.run_to_mid_frame(zx := workloads.machine(model, source), 1)
            zx.save(snapshot)
            against_interpreter(work, snapshot)
            with translation_on():
                machine.against_skoolkit(work, snapshot, translated=True)
    if suites := os.environ.get("RUBBERKEY_SUITES"):
        zexdoc(Path(suites, "zexdoc.com"), scratch)

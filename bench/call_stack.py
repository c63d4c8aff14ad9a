"""What the call stack and conditions cost, against the plain interpreter."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from bench import workloads
from bench.measure import alternate, require_same, seconds, speed_row
from rubberkey import Spectrum

FRAMES, ROUNDS = 1000, 15
# DI; then for ever: INC BC; LD A,B; OR C; JR NZ back; JR back. One instruction in four is asked about.
# It counts up, as the plain core would skip a delay loop.
LOOP, ASKED = bytes.fromhex("f3 03 78 b1 20fb 18f9"), 0x8001
CONDITIONS = "de == 1", "peek(hl) == 1 and b > 3", "de + hl == 1", "de * 3 + hl == 1"  # none holds


def compare(work: str, zx: Spectrum, feature: Callable[[], AbstractContextManager[object]]) -> None:
    plain = zx.fork()
    with feature():
        pairs = alternate(
            lambda: seconds(lambda: zx.run(frames=FRAMES)),
            lambda: seconds(lambda: plain.run(frames=FRAMES)),
            ROUNDS,
        )
    require_same(work, (repr(zx.registers), bytes(zx.memory)), (repr(plain.registers), bytes(plain.memory)))
    speed_row(work, "ours, plain", pairs, FRAMES, "frames/s")


def in_loop(model: str, condition: str) -> None:
    zx = Spectrum(model)
    zx.load(LOOP, address=0x8000)
    zx.registers.pc, zx.registers.de, zx.registers.hl = 0x8000, 0, 0x8000
    compare(f"{model.upper()}: a tight loop, if {condition}", zx, lambda: zx.break_at(ASKED, condition))


def with_calls(model: str, name: str, source: str) -> None:
    zx = workloads.machine(model, source)
    compare(f"{model.upper()}: {name}, call stack", zx, lambda: zx.break_at(0x3FF0))
    compare(f"{model.upper()}: {name}, profile by function", zx, zx.profile)


def main(scratch: Path) -> None:
    os.environ["RUBBERKEY_TRANSLATE"] = "0"
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            with_calls(model, name, source)
        for condition in CONDITIONS:
            in_loop(model, condition)

"""What debugging costs, against our own plain speed."""

import statistics
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from bench import workloads
from bench.measure import alternate, require_same, row, seconds, speed_row
from rubberkey import Spectrum

FRAMES, ROUNDS = 1000, 15


def points(zx: Spectrum) -> AbstractContextManager[object]:
    """None of them ever stops the run, and the last is asked in every frame."""
    stack = ExitStack()
    for point in zx.break_at(0x3FF0), zx.watch(0x3FF0, on="access"), zx.break_at(0x38, "sp == 1"):
        stack.enter_context(point)
    return stack


def history(zx: Spectrum) -> AbstractContextManager[object]:
    zx.keep_history()
    return ExitStack()


FEATURES: dict[str, Callable[[Spectrum], AbstractContextManager[object]]] = {
    "breakpoints": points,
    "profile": Spectrum.profile,
    "history": history,
    "trace": Spectrum.trace,
}


def forwards(model: str, name: str, source: str, feature: str) -> None:
    zx = workloads.machine(model, source)
    plain, work = zx.fork(), f"{model.upper()}: {name}, {feature}"
    with FEATURES[feature](zx):
        pairs = alternate(
            lambda: seconds(lambda: zx.run(frames=FRAMES)),
            lambda: seconds(lambda: plain.run(frames=FRAMES)),
            ROUNDS,
        )
    require_same(work, (repr(zx.registers), bytes(zx.memory)), (repr(plain.registers), bytes(plain.memory)))
    speed_row(work, "ours, plain", pairs, FRAMES, "frames/s")


def backwards() -> None:
    zx = workloads.machine("48k", "busy.bas")
    zx.keep_history()
    zx.run(frames=30_050)
    for work, action in {
        "One step back": zx.step_back,
        "Search 10 minutes for a write": lambda: zx.last_write(50000),
    }.items():
        row(work, "", "", "", f"{statistics.median(seconds(action) for _ in range(5)) * 1000:,.1f} ms")


def main(scratch: Path) -> None:
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            for feature in FEATURES:
                forwards(model, name, source, feature)
    backwards()

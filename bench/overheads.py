"""What drawing costs, and what HALT and a second thread gain, against our own plain speed."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import workloads
from bench.measure import alternate, require_same, seconds, speed_row
from rubberkey import Spectrum

FRAMES, ROUNDS = 3000, 15


def watch(zx: Spectrum) -> None:
    for _ in range(FRAMES):
        zx.run(frames=1)
        _ = zx.screen.pixels, zx.sound


def drawn(model: str, name: str, source: str) -> None:
    watched = workloads.machine(model, source)
    unwatched, work = watched.fork(), f"{model.upper()}: {name}, drawn with sound"
    pairs = alternate(
        lambda: seconds(lambda: watch(watched)), lambda: seconds(lambda: unwatched.run(frames=FRAMES)), ROUNDS
    )
    require_same(work, watched.screen.pixels.tobytes(), unwatched.screen.pixels.tobytes())
    speed_row(work, "ours, undrawn", pairs, FRAMES, "frames/s")


def halted() -> None:
    waiting, busy = workloads.machine("48k", "waiting.asm"), workloads.machine("48k", "game.asm")
    pairs = alternate(
        lambda: seconds(lambda: waiting.run(frames=FRAMES)),
        lambda: seconds(lambda: busy.run(frames=FRAMES)),
        ROUNDS,
    )
    speed_row("48K: mostly in HALT", "ours, busy machine code", pairs, FRAMES, "frames/s")


def threads() -> None:
    machines, frames = [workloads.machine("48k", "busy.bas") for _ in range(2)], 4 * FRAMES

    def run_both(workers: int) -> float:
        with ThreadPoolExecutor(workers) as pool:
            return seconds(lambda: list(pool.map(lambda zx: zx.run(frames=frames), machines)))

    pairs = alternate(lambda: run_both(2), lambda: run_both(1), ROUNDS)
    speed_row("Two machines on two threads", "ours, on one thread", pairs, 2 * frames, "frames/s")


def main(scratch: Path) -> None:
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            drawn(model, name, source)
    halted()
    threads()

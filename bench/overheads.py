"""What drawing costs, and what HALT and a second thread gain, against our own plain speed."""

from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from bench import workloads
from bench.measure import Timer, alternate, require_same, seconds, speed_row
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


def run_long(zx: Spectrum) -> None:
    zx.run(frames=4 * FRAMES)


def in_parallel() -> None:
    """Two processes share nothing, so they show the most that the host's second core can give."""
    machines = [workloads.machine("48k", "busy.bas") for _ in range(2)]

    def timer(pool: Executor) -> Timer:
        return lambda: seconds(lambda: list(pool.map(run_long, machines)))

    with ProcessPoolExecutor(2) as processes, ThreadPoolExecutor(2) as threads, ThreadPoolExecutor(1) as one:
        timer(processes)()  # to start them
        rounds = [[timer(pool)() for pool in (threads, one, processes)] for _ in range(2 * ROUNDS)]
    for column, against in (1, "ours, on one thread"), (2, "ours, in two processes"):
        pairs = [(taken[0], taken[column]) for taken in rounds]
        speed_row("Two machines on two threads", against, pairs, 8 * FRAMES, "frames/s")


def main(scratch: Path) -> None:
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            drawn(model, name, source)
    halted()
    in_parallel()

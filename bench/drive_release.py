"""One side of the `release` part: the Rubberkey on PYTHONPATH, through its public names only.

Asked for a workload and its arguments, it does one round and gives the seconds and a digest of the result.
"""

import json
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rubberkey
from rubberkey import Spectrum

# Each step of a workload is one round, and gives the machine to compare.
Rounds = Iterator[Spectrum]


def history(zx: Spectrum) -> list[Any]:
    zx.keep_history()
    return []


def translated(zx: Spectrum) -> list[Any]:
    if hasattr(zx, "translate"):  # the release has only its interpreter
        zx.translate()
    return []


FEATURES: dict[str, Callable[[Spectrum], list[Any]]] = {
    "plain": lambda zx: [],
    "breakpoints": lambda zx: [
        zx.break_at(0x3FF0),
        zx.watch(0x3FF0, on="access"),
        zx.break_at(0x38, "sp == 1"),
    ],
    "profile": lambda zx: [zx.profile()],
    "history": history,
    "translated": translated,
    "trace": lambda zx: [zx.trace()],
}


def started(model: str, path: str) -> Spectrum:
    zx = Spectrum(model, kempston=False)
    if path.endswith(".bin"):
        zx.load(b"10 CLEAR 32767: RANDOMIZE USR 32768")
        zx.load(Path(path).read_bytes(), address=0x8000)
    else:
        zx.load(path)
    zx.run(frames=100)
    return zx


def run(model: str, path: str, frames: int, feature: str = "plain") -> Rounds:
    zx = started(model, path)
    with ExitStack() as stack:
        for tool in FEATURES[feature](zx):
            stack.enter_context(tool)
        while True:
            zx.run(frames=frames)
            yield zx


def resumed(path: str, frames: int, feature: str) -> Rounds:
    """The same stretch in every round, since a game that nobody plays is soon over."""
    zx = Spectrum()
    zx.load(path)
    FEATURES[feature](zx)
    while True:
        (copy := zx.fork()).run(frames=frames)
        yield copy


def drawn(model: str, path: str, frames: int) -> Rounds:
    zx = started(model, path)
    while True:
        for _ in range(frames):
            zx.run(frames=1)
            _ = zx.screen.pixels, zx.sound
        yield zx


def fork(model: str, path: str, times: int) -> Rounds:
    zx = started(model, path)
    while True:
        for _ in range(times):
            copy = zx.fork()
        yield copy


def load(path: str, times: int) -> Rounds:
    while True:
        for _ in range(times):
            zx = Spectrum()
            zx.load(path)
        yield zx


def digest(zx: Spectrum, with_output: bool) -> list[int]:
    parts = [bytes(zx.memory), *([zx.screen.pixels.tobytes(), zx.sound.tobytes()] if with_output else [])]
    return [zx.frames, zx.frame_tstate, zx.registers.pc, zx.registers.hl, *map(zlib.crc32, parts)]


def peak_megabytes() -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def serve() -> None:
    workloads: dict[str, Callable[..., Rounds]] = {
        each.__name__: each for each in (run, resumed, drawn, fork, load)
    }
    current, rounds = None, iter(list[Spectrum]())
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        if name in workloads:
            if line != current:
                current, rounds = line, workloads[name](*arguments)
                next(rounds)  # sets up, and compiles
            before = time.perf_counter()
            zx = next(rounds)
            answer: object = time.perf_counter() - before, digest(zx, name == "drawn")
        else:
            answer = peak_megabytes() if name == "peak" else rubberkey.__file__
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    serve()

"""Short alternating runs, and the table's rows. A shared host changes speed from one second to the next."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

PROJECT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = "media", "roms", "rubberkey", "ula", "z80"

Timer = Callable[[], float]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command_seconds(*command: object, **options: Any) -> float:
    words = [str(word) for word in command]
    return seconds(lambda: subprocess.run(words, check=True, capture_output=True, **options))


def alternate(ours: Timer, theirs: Timer, rounds: int) -> list[tuple[float, float]]:
    return [(ours(), theirs()) for _ in range(rounds)]


@contextmanager
def one_core() -> Iterator[None]:
    """For this thread and the peers that it starts, as a shared host's cores need not run at one speed."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def require_same(work: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"{work}: the two sides did different work\n{ours!r:.400}\n{theirs!r:.400}")


def row(work: str, against: str, result: str, spread: str = "", ours: str = "") -> None:
    print(f"| {work:<44} | {against:<26} | {result:>8} | {spread:>12} | {ours:>18} |", flush=True)


def heading() -> None:
    row("Work", "Against", "Median", "10th to 90th", "Ours")
    row(*("-" * width for width in (44, 26, 8, 12, 18)))


def ratio_row(work: str, against: str, ratios: Sequence[float], ours: str = "") -> None:
    low, *_, high = statistics.quantiles(ratios, n=10, method="inclusive")
    row(work, against, f"{statistics.median(ratios):.2f}x", f"{low:.2f} to {high:.2f}", ours)


def speed_row(
    work: str, against: str, pairs: Sequence[tuple[float, float]], amount: float, unit: str
) -> None:
    """Each pair is our seconds and theirs for the same `amount` of work."""
    rate = amount / statistics.median(ours for ours, _ in pairs)
    ratio_row(work, against, [theirs / ours for ours, theirs in pairs], f"{rate:,.0f} {unit}")


@contextmanager
def translation_on(cache: Path | None = None) -> Iterator[None]:
    """New machines start as in a new process. Afterwards each keeps any translation, and gets no other."""
    from rubberkey.machine.machine import shared_translator  # here, or it would count in a peer's memory

    settings = {"RUBBERKEY_TRANSLATE": "1"} | ({"RUBBERKEY_CACHE": str(cache)} if cache else {})
    shared_translator.cache_clear()
    with mock.patch.dict(os.environ, settings):
        yield
    shared_translator.cache_clear()

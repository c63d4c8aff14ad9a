"""Real games in play, against SkoolKit: interpreted, as a plain run gets them, and after `translate()`."""

import os
import statistics
import time
import zlib
from pathlib import Path

from bench import machine, peers
from bench.measure import alternate, one_core, require_same, row, seconds, speed_row, translation_on
from rubberkey import Spectrum

FRAMES, ROUNDS, LEAD_IN = 1000, 9, 20  # the last in seconds
AGAINST = "SkoolKit CCMIOSimulator"
WAYS = "interpreted", f"{LEAD_IN} s into a run", "after translate()"


def play(zx: Spectrum, snapshot: Path) -> float:
    """Always the same frames, since a game that nobody plays is soon over."""
    zx.load(snapshot)
    return seconds(lambda: machine.run_to_mid_frame(zx, FRAMES))


def ratio(way: str, zx: Spectrum, snapshot: Path) -> float:
    work = f"{snapshot.stem}, {way}"
    with one_core(), peers.driver("drive_skoolkit.py", snapshot) as peer:

        def theirs() -> float:
            taken, (*_, screen) = peer(zx.frames * machine.FRAME_LENGTHS[zx.model] + zx.frame_tstate)
            require_same(work, zlib.crc32(zx.memory[0x4000:0x5B00]), screen)
            return taken

        pairs = alternate(lambda: play(zx, snapshot), theirs, ROUNDS)
    speed_row(work, AGAINST, pairs, FRAMES, "frames/s")
    return statistics.median(theirs / ours for ours, theirs in pairs)


def ratios(snapshot: Path, cache: Path) -> list[float]:
    with translation_on(cache):
        zx = machine.resumed(snapshot)  # which starts with no translation
    found = [ratio(WAYS[0], zx, snapshot)]
    with translation_on(cache):
        zx, end = machine.resumed(snapshot), time.monotonic() + LEAD_IN
        while time.monotonic() < end:
            play(zx, snapshot)
    found.append(ratio(WAYS[1], zx, snapshot))
    with translation_on(cache):
        zx = machine.resumed(snapshot)
        zx.translate(FRAMES)
    return [*found, ratio(WAYS[2], zx, snapshot)]


def main(scratch: Path) -> None:
    folder = os.environ.get("RUBBERKEY_PROGRAMS")
    if not (paths := sorted(Path(folder).glob("*.z80")) if folder else []):
        row("Real games", AGAINST, "", ours="set RUBBERKEY_PROGRAMS")
        return
    machine.resumed(paths[0])  # so that the core comes from the usual cache
    by_way = zip(*(ratios(path, scratch / path.stem) for path in paths), strict=True)
    for way, found in zip(WAYS, [*by_way], strict=True):
        mean = statistics.geometric_mean(found)
        row(f"{len(paths)} games, {way}", AGAINST, f"{mean:.2f}x", f"{min(found):.2f} to {max(found):.2f}")

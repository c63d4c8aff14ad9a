"""Input recordings played to their end by whole commands, and the memory that a long one takes."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from skoolkit.snapshot import Snapshot

from bench import peers, workloads
from bench.measure import alternate, command_seconds, require_same, row, speed_row
from rubberkey import Spectrum
from rubberkey.files import opening

OWN_FRAMES, LONG_FRAMES, ROUNDS = 100_000, 1_000_000, 3
_PEAK = (
    "import sys; from bench.memory import megabytes; from rubberkey.frontends.cli import main; "
    "assert main(sys.argv[1:]) == 0; print(megabytes('VmHWM'))"
)


def record(zx: Spectrum, path: Path, frames: int) -> Path:
    with zx.record(path):
        for _ in range(frames // 100):
            zx.press("o", frames=20)
            zx.run(frames=75)
    return path


def against_skoolkit(work: str, path: Path, scratch: Path) -> None:
    mine, other = scratch / "ours.scr", scratch / "theirs.z80"
    interpreted = os.environ | {"RUBBERKEY_TRANSLATE": "0"}
    run = sys.executable, "-m", "rubberkey", "run", path
    command_seconds(*run, "--frames", 1, "--scr", mine)  # compiles
    ours = partial(command_seconds, *run, "--finish", "--scr", mine, env=interpreted)
    theirs = partial(command_seconds, peers.programs() / "rzxplay.py", "--no-screen", "--quiet", path, other)
    pairs = alternate(ours, theirs, ROUNDS)
    require_same(work, mine.read_bytes(), bytes(Snapshot.get(str(other)).ram()[:6912]))
    frames = opening.open_media(path).value.frames  # type: ignore[union-attr]
    speed_row(work, "rzxplay.py --no-screen", pairs, frames, "frames/s")


def main(scratch: Path) -> None:
    own = record(workloads.machine("48k", "busy.bas"), scratch / "own.rzx", OWN_FRAMES)
    against_skoolkit("Replay of busy BASIC, interpreted", own, scratch)
    folder = os.environ.get("RUBBERKEY_PROGRAMS")
    for path in sorted(Path(folder).glob("*.rzx")) if folder else ():
        against_skoolkit(f"Replay of {path.stem}, interpreted", path, scratch)
    if Path("/proc/self/status").exists():
        long = record(workloads.machine("48k", "busy.bas"), scratch / "long.rzx", LONG_FRAMES)
        peak = float(subprocess.check_output([sys.executable, "-c", _PEAK, "run", str(long)]).split()[-1])
        row(f"Peak memory, replaying {LONG_FRAMES:,} frames", "", "", ours=f"{peak:.0f} MB")

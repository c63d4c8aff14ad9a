"""A full 48K tape from real pulses to a snapshot, as whole commands, against SkoolKit's tap2sna.py."""

import random
import statistics
import sys
from pathlib import Path

from bench import peers
from bench.measure import alternate, command_seconds, ratio_row, require_same
from media.basic import text
from media.tape.block import code_blocks
from media.tape.tape import Tape
from rubberkey import Spectrum, files

ROUNDS = 9
START = 0x6000
LOADER = f'10 CLEAR {START - 1}: LOAD "" CODE: LOAD "" SCREEN$: RANDOMIZE USR {START}'
CODE = bytes.fromhex("f3 18 fe") + random.Random(1).randbytes(40_000)  # DI, and then JR $
SCREEN = random.Random(2).randbytes(6912)


def main(scratch: Path) -> None:
    work = "A 48K tape from real pulses"
    tape, ours, theirs = (scratch / name for name in ("game.tap", "ours.z80", "theirs.z80"))
    blocks = (*code_blocks(b"code", START, CODE), *code_blocks(b"screen", 0x4000, SCREEN))
    files.save_media(tape, Tape.of(text.read(LOADER.encode()).tape_blocks() + blocks))
    convert = (
        sys.executable,
        "-m",
        "rubberkey",
        "convert",
        tape,
        ours,
        "--real-time-load",
        "--timeout",
        30_000,
    )
    tap2sna = (peers.programs() / "tap2sna.py", "-c", "fast-load=0", "--start", START, tape, theirs)
    pairs = alternate(lambda: command_seconds(*convert), lambda: command_seconds(*tap2sna), ROUNDS)
    for snapshot in ours, theirs:
        zx = Spectrum()
        zx.load(snapshot)
        require_same(work, zx.memory[0x4000:0x5B00] + zx.memory[START : START + len(CODE)], SCREEN + CODE)
    taken = statistics.median(seconds for seconds, _ in pairs)
    ratio_row(work, "tap2sna.py -c fast-load=0", [b / a for a, b in pairs], f"{taken:.2f} s")

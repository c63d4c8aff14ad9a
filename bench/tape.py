"""A full 48K tape from real pulses to a snapshot, as whole commands, against SkoolKit's tap2sna.py."""

import random
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from bench import peers
from bench.measure import command_seconds, ratio_row, require_same
from rubberkey import Spectrum
from rubberkey_media import formats
from rubberkey_media.listing import convert
from rubberkey_media.tape.block import code_blocks
from rubberkey_media.tape.tape import Tape

ROUNDS = 15
START = 0x6000
LOADER = f'10 CLEAR {START - 1}: LOAD "" CODE: LOAD "" CODE: RANDOMIZE USR {START}'
CODE = bytes.fromhex("f3 18 fe") + random.Random(1).randbytes(40_000)  # DI, and then JR $
SCREEN = random.Random(2).randbytes(6912)


def write(tape: Path, code: bytes, screen: bytes) -> None:
    blocks = (*code_blocks(b"code", START, code), *code_blocks(b"screen", 0x4000, screen))
    whole = Tape.of(convert.read(LOADER.encode()).tape_blocks() + blocks)
    tape.write_bytes(formats.write(whole, ".tap")[0])


def timer(tape: Path, code: bytes, screen: bytes) -> Callable[[], tuple[float, float]]:
    """Writes the tape. The function that it gives loads it with each command, and gives their seconds."""
    ours, theirs = tape.with_name("ours.z80"), tape.with_name("theirs.z80")
    write(tape, code, screen)
    convert = ("-m", "rubberkey", "convert", tape, ours, "--real-time-load", "--timeout", 30_000)
    tap2sna = (peers.programs() / "tap2sna.py", "-c", "fast-load=0", "--start", START, tape, theirs)

    def load() -> tuple[float, float]:
        taken = command_seconds(sys.executable, *convert), command_seconds(*tap2sna)
        for snapshot in ours, theirs:
            zx = Spectrum()
            zx.load(snapshot)
            loaded = zx.memory[0x4000:][: len(screen)], zx.memory[START:][: len(code)]
            require_same(tape.name, loaded, (screen, code))
        return taken

    return load


def main(scratch: Path) -> None:
    full, bare = timer(scratch / "full.tap", CODE, SCREEN), timer(scratch / "bare.tap", CODE[:3], SCREEN[:1])
    rounds = [(full(), bare()) for _ in range(ROUNDS)]
    for work, pairs in {
        "48K of real pulses, the whole command": [whole for whole, _ in rounds],
        "The same, less the time of an empty tape": [(a - c, b - d) for (a, b), (c, d) in rounds],
    }.items():
        taken = statistics.median(seconds for seconds, _ in pairs)
        ratio_row(work, "tap2sna.py -c fast-load=0", [b / a for a, b in pairs], f"{taken:.2f} s")

"""The programs in programs/, ready to run."""

import re
from pathlib import Path

from skoolkit.z80 import Assembler

from rubberkey import Spectrum

PROGRAMS = Path(__file__).parent / "programs"
CPM_PROGRAMS = {"sieve": "sieve.asm", "sort and CRC": "sort.asm"}
MACHINE_PROGRAMS = {"BASIC": "busy.bas", "machine code": "game.asm"}


def assemble(origin: int, *names: str) -> bytes:
    """SkoolKit assembles single instructions; this adds labels, which are in lower case."""
    lines = [line.partition(";")[0] for name in names for line in (PROGRAMS / name).read_text().splitlines()]
    labels: dict[str, int] = {}
    for _ in range(2):
        code = b""
        for label, _, instruction in (line.rpartition(":") for line in lines if line.strip()):
            here = labels[label] = origin + len(code)
            text = re.sub(
                "[a-z]+", lambda word, here=here: str(labels.get(word[0], here)), instruction.strip()
            )
            if not (assembled := Assembler().assemble(text, here)):
                raise ValueError(f"cannot assemble {text}")
            code += bytes(assembled)
    return code


def cpm_program(name: str) -> bytes:
    return assemble(0x100, "rounds.asm", name)


def machine(model: str, name: str) -> Spectrum:
    """At the start of a frame, with the program well under way."""
    zx = Spectrum(model, kempston=False)
    if name.endswith(".bas"):
        zx.load(PROGRAMS / name)
    else:
        zx.load(b"10 CLEAR 32767: RANDOMIZE USR 32768")
        zx.load(assemble(0x8000, name), address=0x8000)
    zx.run(frames=100)
    return zx

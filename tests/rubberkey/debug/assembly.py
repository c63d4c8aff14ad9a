"""Programs assembled by pasmo."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from rubberkey import Spectrum
from tests.support import program

# Three rounds, each of which fills the attributes, waits for a frame and adds 42 to the score.
GAME = """
        org $8000
ROUNDS  equ 3
main:   ld hl,score
        ld (hl),0
        ld c,ROUNDS
round:  call fill
pause:  halt
woken:  ld de,7
        ld a,6
asks:   call times
told:   ld a,(score)
        add a,l
stores: ld (score),a
shows:  ld a,c
outs:   out ($fe),a
counts: dec c
        jr nz,round
done:   ret
times:  ld hl,0
        ld b,a
loop:   add hl,de
        djnz loop
        ret
fill:   push bc
        ld hl,$5800
        ld de,$5801
        ld bc,767
        ld (hl),a
copy:   ldir
copied: pop bc
        ret
stuck:  jr stuck
score:  defb 0
        end main
"""


@cache
def assemble(source, *options):
    """The output file and the label file."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.asm").write_text(source)
        subprocess.run([program("pasmo"), *options, "a.asm", "a.out", "a.sym"], cwd=folder, check=True)
        return (folder / "a.out").read_bytes(), (folder / "a.sym").read_bytes()


def running(source=GAME, model="48k"):
    """At `main`, as USR would enter it."""
    code, labels = assemble(source)
    zx = Spectrum(model)
    zx.load_labels(labels)
    zx.load(b"10 CLEAR 24999: RANDOMIZE USR %d" % zx.labels["main"])
    zx.load(code, address="main")
    with zx.break_at("main"):
        assert zx.run(frames=20).reason == "breakpoint"
    return zx


def run_to(zx, address):
    with zx.break_at(address):
        assert zx.run(frames=20).reason == "breakpoint"
    return zx


def write_game(folder):
    (folder / "game.bin").write_bytes(assemble(GAME)[0])
    (folder / "game.sym").write_bytes(assemble(GAME)[1])
    (folder / "game.tap").write_bytes(assemble(GAME, "--tapbas")[0])

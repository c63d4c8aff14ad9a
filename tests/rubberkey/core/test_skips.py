"""HALT, LDIR and delay loops against the debugger's core, which skips nothing."""

import random

import pytest

from rubberkey.compiler.translation.overlays import Surveying, linked
from tests import family
from tests.rig import everything, start

MODELS = "48k", "128k", "plus3", "pentagon", "ts2068"
# Beside each edge of the ROM, the screen, contended memory and an 8K slot.
PLACES = 0x0010, 0x3FF0, 0x4000, 0x57F0, 0x5AF8, 0x5FF0, 0x6100, 0x7FF0, 0x9000, 0xBFF0, 0xFFF0


def assert_exact(zx, rng, runs):
    slow = zx.fork()
    slow.break_at(0xBEEF, condition="0")
    for _ in range(runs):
        tstates = rng.choice([300, 5000, 90_000]) + rng.randrange(300)
        zx.run(tstates=tstates), slow.run(tstates=tstates)
        assert everything(zx) == everything(slow)
        assert zx._machine.core.memptr == slow._machine.core.memptr


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("at", [0x6000, 0x7FFD, 0x7FFE, 0x7FFF])
def test_halt_in_contended_memory(model, at):
    rng = random.Random(at)
    for _ in range(8):
        zx = family.bare(model, "fb 76 18 fc", at=at, t=rng.randrange(50_000), i=rng.choice([0, 0x40]))
        assert_exact(zx, rng, 6)


@pytest.mark.parametrize("model", MODELS)
def test_copies_between_all_kinds_of_memory_and_over_themselves(model):
    rng, first = random.Random(model), family.bare(model)
    first.memory[0x4000:0x5B00] = rng.randbytes(0x1B00)
    first.memory[0x6000:0x10000] = bytes(rng.choices(b"\x00\x04\x3c\x76\xb0\xb8", k=0xA000))
    for _ in range(150):
        zx, at = first.fork(), rng.choice([0x6120, 0x7FFE, 0x7FFF, 0x9020])
        source, target = (rng.choice(PLACES) + rng.randrange(64) & 0xFFFF for _ in range(2))
        target = rng.choice([target, target, source + 1 & 0xFFFF, source - 1])
        count, t = rng.choice([0, 3, 4, 5, 40, 700, 7000]), rng.randrange(1000, 58_000)
        code = rng.choice(["ed b0", "ed b8"]) + " 76"
        start(zx, code, at=at, t=t, hl=source, de=target & 0xFFFF, bc=count, im=1, iff1=rng.randrange(2))
        assert_exact(zx, rng, 3)


DELAYS = "0b 78 b1 20 fb", "0b 79 b0 20 fb", "1b 7a b3 20 fb", "2b 7d b4 20 fb"
NO_DELAYS = "0b 7a b3 20 fb", "2b 7c b4 20 fb", "dd 2b 7c b5 20 fb"


@pytest.mark.parametrize("model", MODELS)
def test_delay_loops_of_any_length_at_any_place(model):
    rng, first = random.Random(model), family.bare(model)
    for _ in range(100):
        zx, at = first.fork(), rng.choice([0x6000, 0x6000, 0x7FFC, 0x7FFE, 0x9000])
        counts = {pair: rng.choice([0, 65, 66, 67, rng.randrange(5000)]) for pair in ("bc", "de", "hl")}
        i, t = rng.choice([0, 0, 0x40]), rng.randrange(1000, 58_000)
        start(zx, rng.choice(DELAYS * 2 + NO_DELAYS) + " 76", at=at, t=t, i=i, im=1, iff1=t & 1, **counts)
        assert_exact(zx, rng, 3)


@pytest.mark.parametrize("code", ["ed b0", *DELAYS[:2]])
def test_most_rounds_are_not_run(code):
    machine = family.bare("48k", f"{code} 76", at=0x6000, hl=0x9000, de=0x4000, bc=6912)._machine
    surveying = Surveying(linked(type(machine.core)), 1 << 40)
    machine.run_until(machine.clock + 6 * machine.frame_length, enter=surveying.build.run)
    assert machine.core.halted
    assert sum(site.hits for site in surveying.sites()) < 6912 / 4

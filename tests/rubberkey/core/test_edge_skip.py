"""A run that stops after every instruction can skip no loop, so it shows what skipping must give."""

import random

import pytest

from tests.media import samples
from tests.rig import MODELS, everything, rig, step

# Each count of rounds is stored from HL on, with R and the flags: a round too many or too few shows.
SAMPLER = "06 {count} cd {loop} f5 d1 73 23 70 23 ed 5f 77 23 79 2f 4f 18 ec"
LOOPS = {
    "the ROM's": "3e 16 3d 20 fd a7 04 c8 3e 7f db fe 1f d0 a9 e6 20 28 f3 c9",
    "no BREAK, and a delay of any length": "ed 5f e6 4f dd 3d 20 fd 04 c8 3e 00 db fe 1f a9 e6 20 28 f4 c9",
    "NOP": "04 c8 3e fe db fe 1f 00 a9 e6 20 28 f3 c9",
    "RET Z": "04 c8 3e 7f db fe 1f c8 a9 e6 20 28 f3 c9",
    "another jump": "04 c8 3e 7f db fe 1f d0 a9 e6 20 28 f5 c9",
}


def assert_skipping_is_exact(loop, model="48k", *, loop_at=0x9000, count="b0", key=None, **registers):
    rng = random.Random(loop)
    code = SAMPLER.format(count=count, loop=loop_at.to_bytes(2, "little").hex(" "))
    zx = rig(code, model, hl=0xA000, **registers)
    zx.memory[loop_at : loop_at + len(bytes.fromhex(loop))] = bytes.fromhex(loop)
    zx.tape.insert(samples.tzx(samples.pulse_list(*(rng.randrange(100, 3000) for _ in range(255)))))
    zx.tape.play()
    if key:
        zx.hold(key)
    stepped = zx.fork()
    for _ in range(8):
        zx.run(tstates=rng.randrange(40_000))
        while stepped.tstates < zx.tstates:
            step(stepped)
        assert everything(zx) == everything(stepped)
    assert zx.registers.hl > 0xA020


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("name", LOOPS)
def test_each_form_of_the_loop(name, model):
    assert_skipping_is_exact(LOOPS[name], model)


@pytest.mark.parametrize(
    "circumstance",
    [{"loop_at": 0x7000}, {"i": 0x40}, {"count": "f0"}, {"key": "space"}, {"iff1": 1}],
    ids=str,
)
def test_contention_a_count_that_runs_out_break_and_interrupts(circumstance):
    assert_skipping_is_exact(LOOPS["the ROM's"], **circumstance)

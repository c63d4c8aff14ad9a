"""Long runs beside SkoolKit's contended simulator: equal registers, memory and time."""

import pytest

from rubberkey import Spectrum
from tests.oracle import REGISTERS, Oracle, ram_of
from tests.rig import FRAME, MODELS, rig

BASIC = b"""
10 FOR n=1 TO 1e6: CIRCLE 128,88,RND*80: PRINT AT 0,0;LN n;" ";SQR n
20 BORDER n-8*INT (n/8): BEEP .01,RND*30: PAUSE 2: NEXT n
"""
# From contended memory, with I there too: page a bank, copy through it, push, and use the ports.
MACHINE_CODE = """
    3c e6 07 f6 10 01 fd 7f ed 79  21 00 40 11 00 c1 01 23 01 ed b0  dd 21 00 c1 dd 34 05 dd cb 07 16
    e5 d5 e3 19 ed 6f d1 e1  06 09 0e fe ed b3  d3 fe 10 fc  fb 76 18 cb
"""


def assert_lock_step(zx, frames):
    oracle, start = Oracle.copying(zx), zx.tstates - zx.frame_tstate
    for frame in range(50, frames + 1, 50):
        # Both stop in mid-frame, where no interrupt is due.
        end = frame * FRAME[zx.model] + 30_000
        zx.run(tstates=start + end - zx.tstates)
        zx._machine.due = zx._machine.clock
        oracle.run_until(end)
        assert zx.tstates - start == oracle.t
        ours, theirs = {name: getattr(zx.registers, name) for name in REGISTERS}, oracle.registers()
        for registers in ours, theirs:
            registers["af"] &= ~0x28  # SkoolKit lacks Q, which decides these two flags after SCF and CCF
        assert ours == theirs
        assert ram_of(zx) == oracle.ram()


@pytest.mark.parametrize("model", MODELS)
def test_basic(model):
    zx = Spectrum(model)
    zx.load(BASIC)
    assert_lock_step(zx, 5000)
    assert zx.basic.variables["n"] > 20


@pytest.mark.parametrize("model", MODELS)
def test_machine_code_in_contended_memory(model):
    assert_lock_step(rig(MACHINE_CODE, model, at=0x6000, t=100, sp=0x7000, i=0x7F, im=1), 5000)

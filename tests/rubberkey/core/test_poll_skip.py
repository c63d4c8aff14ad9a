"""Short runs are never looked at for loops, so they show what skipping must give."""

import random

import pytest

from rubberkey import Spectrum
from rubberkey.compiler.translation.overlays import Surveying, linked
from rubberkey.core import poll_skip
from rubberkey.machine import storage
from tests import family
from tests.media import samples
from tests.rig import MODELS, rig, start

SKIPPED = {
    "any key": "af db fe 2f e6 1f 28 f8 76",
    "each half-row": "01 fe fe ed 78 2f e6 1f 20 06 cb 00 38 f5 18 f0 76",
    "the joystick": "db 1f e6 10 28 fa 76",
    "a byte": "3a 00 90 b7 28 fa 76",
    "a contended byte": "3a 00 70 b7 28 fa 76",
    "calls and writes that undo each other": "21 00 90 c5 34 35 dd cb 01 c6 22 00 70 cd 52 00 c1 fb 37 18 eb",
    "nothing": "18 fe",
}
KEPT = {
    "a count in memory": "21 00 90 34 af 18 fc",
    "a count at IX": "dd 34 fe af 18 fa",
    "a count in two bytes": "2a 00 90 23 22 00 90 21 00 00 18 f4",
    "a count on the stack": "e1 23 e5 21 00 00 18 f8",
    "a count at DE": "1a 3c 12 af 18 fa",
    "a count in the other registers": "d9 13 d9 18 fb",
    "R": "ed 5f fe 33 3e 00 20 f8 23 18 f5",
    "the floating bus": "db ff fe 38 3e 00 20 f8 23 18 f5",
    "a flickering screen": "21 00 58 34 35 18 fc",
    "the border": "3e 01 d3 fe af d3 fe 18 f7",
}


def assert_exact(zx, change=lambda zx: None):
    rng, stepped = random.Random(1), zx.fork()
    for number in range(12):
        zx.run(tstates=rng.randrange(150_000))
        machine, end = stepped._machine, zx._machine.clock
        while machine.clock < end:
            machine.run_until(min(end, machine.clock + poll_skip.WORTHWHILE - 1))
        machine.core.until, machine.core.deadline = zx._machine.core.until, zx._machine.core.deadline
        assert storage.dump(machine.core) == storage.dump(zx._machine.core)
        if number == 8:
            change(zx), change(stepped)


def share_executed(zx):
    machine, fetches = zx._machine, zx._machine.core.fetches
    surveying = Surveying(linked(type(machine.core)), 1 << 40)
    machine.run_until(machine.clock + 50 * machine.frame_length, enter=surveying.build.run)
    return sum(site.hits for site in surveying.sites()) / (machine.core.fetches - fetches)


def looping(code, model, at=0x8000, **registers):
    return rig(code, model, at=at, ix=0x9100, iy=0x5C3A, de=0x9200, im=1, **registers)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("circumstance", [{}, {"at": 0x6000}, {"i": 0x40, "iff1": 1}], ids=str)
@pytest.mark.parametrize("name", SKIPPED | KEPT)
def test_every_loop_ends_as_if_it_had_been_run(name, circumstance, model):
    assert_exact(looping((SKIPPED | KEPT)[name], model, **circumstance), lambda zx: zx.hold("a"))


@pytest.mark.parametrize("model", ["16k", "plus3", "pentagon", "tc2048"])
@pytest.mark.parametrize("name", SKIPPED)
def test_other_timings(name, model):
    zx = family.booted(model)
    start(zx, SKIPPED[name], at=0x6000 if model == "16k" else 0x8000, sp=0x7F00, ix=0x7100, im=1)
    assert_exact(zx)


@pytest.mark.parametrize("name", SKIPPED)
def test_most_rounds_are_not_run(name):
    assert share_executed(looping(SKIPPED[name], "48k")) < 0.4


@pytest.mark.parametrize("playing", [False, True])
@pytest.mark.parametrize("loop", [SKIPPED["any key"], "db fe 1f 38 fb 76", "db fe e6 40 28 fa 23 18 f7"])
def test_with_a_tape_in_the_deck(loop, playing):
    zx = looping(loop, "48k")
    zx.tape.insert(samples.tzx(samples.pulse_list(*[9000] * 255)))
    if playing:
        zx.tape.play()
    assert_exact(zx)


@pytest.mark.parametrize("model", MODELS)
def test_the_rom_waiting_for_a_key(model):
    assert_exact(Spectrum(model), lambda zx: zx.hold("enter"))


@pytest.mark.parametrize("model", MODELS)
def test_a_loop_that_is_rewritten_or_moved_is_measured_again(model):
    zx = looping("3a 00 70 b7 28 fa 76", model, at=0x6000)
    assert_exact(zx)
    zx.memory[0x6002] = 0x90  # the same registers, but its byte is no longer contended
    assert_exact(zx)
    zx.registers.i = 0x40
    assert_exact(zx)

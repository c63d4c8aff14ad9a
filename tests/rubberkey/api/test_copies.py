"""A fork or a pickle goes on exactly as the original, and as a machine that was never copied."""

import copy
import gc
import hashlib
import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from rubberkey import Spectrum
from tests.media import samples

REGISTERS = "af bc de hl af_ bc_ de_ hl_ ix iy sp pc i r im iff1 iff2 memptr"
COPIERS = {
    "fork": Spectrum.fork,
    "pickle": lambda zx: pickle.loads(pickle.dumps(zx)),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
}
# Spreads the keys, the joystick and R over the attributes, border, speaker, AY and paging port.
RESTLESS = bytes.fromhex(
    "fb 210058"  # ei; ld hl,$5800
    "af dbfe 57"  # loop: xor a; in a,(254); ld d,a
    "db1f aa 57"  # in a,(31); xor d; ld d,a
    "ed5f 82 86 77 2c"  # ld a,r; add a,d; add a,(hl); ld (hl),a; inc l
    "d3fe 57"  # out (254),a; ld d,a
    "01fdff 7d e60f fe0e 3006 ed79"  # ld bc,$fffd; ld a,l; and 15; cp 14; jr nc,+6; out (c),a
    "06bf ed51"  # ld b,$bf; out (c),d
    "067f 7a e60f f610 ed79"  # ld b,$7f; ld a,d; and 15; or 16; out (c),a
    "18d2"  # jr loop
)


def state(zx):
    digest = hashlib.sha256(zx.screen.full_pixels.tobytes()).hexdigest()
    return {
        "time": (zx.frames, zx.tstates, zx.frame_tstate),
        "registers": [getattr(zx.registers, name) for name in REGISTERS.split()],
        "memory": hashlib.sha256(zx.memory[:]).hexdigest(),
        "picture": digest,
        "sound": hashlib.sha256(zx.sound.tobytes()).hexdigest(),
        "tape": (zx.tape.progress, zx.tape.playing),
        "rest": (zx.model, zx.border, zx.basic.report, zx.tape.saved),
    }


def future(zx):
    """Now, the rest of this frame, and later."""
    states = [state(zx)]
    for step in {"tstates": 999}, {"frames": 1}, {"frames": 1}, {"frames": 20}:
        zx.run(**step)
        states.append(state(zx))
    return states


def restless(model):
    zx = Spectrum(model)
    zx.load(b"10 CLEAR 32767: RANDOMIZE USR 32768")
    zx.load(RESTLESS, address=0x8000)
    zx.hold("symbol+p")
    zx.hold("joy-fire")
    zx.run(frames=20)
    assert 0x8000 <= zx.registers.pc < 0x8000 + len(RESTLESS)
    return zx


def loading(model):
    """Part of the way through a picture, read from its pulses."""
    picture = random.Random(1).randbytes(600)
    blocks = samples.header(3, b"picture", 600, 16384, 0), samples.block(0xFF, picture)
    zx = Spectrum(model)
    zx.load(b'10 LOAD "" CODE', fast=False)
    zx.tape.insert(samples.tap(*blocks))
    zx.wait_for(lambda zx: zx.memory[16384:16484] == picture[:100])
    assert zx.tape.playing
    return zx


@pytest.mark.parametrize("scene", [restless, loading])
@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize("how", COPIERS)
def test_a_copy_from_any_tstate_goes_on_the_same(scene, model, how):
    rng = random.Random(f"{scene.__name__} {model} {how}")
    for tstates in 1, 69_880, *(rng.randrange(71_000) for _ in range(3)):
        original, never_copied = scene(model), scene(model)
        original.run(tstates=tstates)
        never_copied.run(tstates=tstates)
        twin = COPIERS[how](original)
        expected = future(never_copied)
        assert future(original) == expected
        del original  # the copy must not lean on its memory
        gc.collect(0)
        assert future(twin) == expected


def test_the_restless_scene_shows_its_keys_and_changes_every_frame():
    pictures = [moment["picture"] for moment in future(restless("48k"))]
    assert len(set(pictures)) == 4
    for key in "p", "joy-fire":
        zx = restless("48k")
        zx.release(key)
        assert future(zx)[-1]["picture"] != pictures[-1]


@pytest.mark.parametrize("how", COPIERS)
def test_a_copy_is_independent(how):
    zx = loading("128k")
    twin = COPIERS[how](zx)
    twin.memory[16384:32768] = bytes(16384)
    twin.registers.pc = 0
    twin.hold("space")
    twin.tape.eject()
    twin.run(frames=3)
    twin.load("b-jack")
    assert future(zx) == future(loading("128k"))


@pytest.mark.parametrize("how", COPIERS)
def test_a_copy_keeps_its_board_banks_and_saves(how):
    zx = Spectrum("128k", kempston=False)
    zx.load(b'10 SAVE "x" CODE 0,5: PRINT IN 31')
    zx.wait_for("press any key")
    zx.press("a")
    zx.wait_for("0 OK")
    zx.memory.banks[6][:4] = b"BANK"
    twin = COPIERS[how](zx)
    assert twin.memory.banks[6][:4] == b"BANK"
    assert len(zx.tape.saved) == 2
    assert twin.tape.saved == zx.tape.saved
    twin.load(b"10 PRINT IN 31")
    twin.wait_for("0 OK")
    assert twin.screen.text.split()[0] != "0"  # what an idle joystick would give


def test_pickles_go_on_the_same_in_another_process():
    machines = [scene(model) for scene in (restless, loading) for model in ("48k", "128k")]
    for zx in machines:
        zx.run(tstates=33_333)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(future, machines)) == [future(zx) for zx in machines]


def test_forks_run_side_by_side_in_threads():
    zx = restless("128k")
    with ThreadPoolExecutor(4) as pool:
        futures = list(pool.map(future, [zx.fork() for _ in range(8)]))
    assert futures == [future(zx)] * 8

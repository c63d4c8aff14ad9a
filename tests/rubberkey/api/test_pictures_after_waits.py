"""After a wait, poke or load the picture shows the screen's memory; after a run, the last frame."""

import pickle

import numpy as np
import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from tests.support import PROJECT

READY = str(PROJECT / "tests/cases/answers/ready.bas")
RED, WHITE = (215, 0, 0), (215, 215, 215)


def running(code, model="48k", **options):
    zx = Spectrum(model, **options)
    zx.memory[0x8000 : 0x8000 + len(bytes.fromhex(code))] = bytes.fromhex(code)
    zx.registers.pc = 0x8000
    zx.run(frames=5)
    return zx


def idle(model="48k", before="", **options):
    return running(f"f3 {before} 18fe", model, **options)


def corner(pixels):
    return tuple(pixels[24, 32])


def test_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["run", READY, *"--wait READY --png a.png --frames 2 --expect a.png".split()]) == 0  # noqa: SIM905
    assert main(["run", READY, *"--wait READY --expect a.png".split()]) == 0  # noqa: SIM905
    assert main(["run", READY, *"--frames 50 --poke 22528,16 --expect a.png".split()]) == 1  # noqa: SIM905


def test_after_a_load():
    zx = Spectrum()
    zx.load(READY)
    letter = (zx.screen.pixels[32:40, 32:40] == 0).all(axis=2)
    assert np.packbits(letter).tobytes() == zx.memory[0x3C00 + 8 * ord("P") :][:8]


@pytest.mark.parametrize(
    ("model", "ulaplus", "before", "address", "value"),
    [
        ("48k", False, "", 0x5800, 16),
        ("48k", True, "", 0x5800, 16),
        ("pentagon", False, "", 0x5800, 16),
        ("128k", False, "01fd7f 3e1f ed79", 0xD800, 16),  # the shadow screen
        ("tc2048", False, "3e01 d3ff", 0x7800, 16),  # the second screen
        ("tc2048", False, "3e02 d3ff", 0x6000, 16),  # hi-colour
        ("tc2048", False, "3e06 d3ff", 0x6000, 0xAA),  # hi-res
        ("48k", True, "013bbf 3e40 ed79 06ff 3e01 ed79 06bf 3e0a ed79 06ff 3e1c ed79", 0x5800, 16),
    ],
)
def test_a_poke_shows_at_once_as_it_will_later(model, ulaplus, before, address, value):
    zx = idle(model, before, ulaplus=ulaplus)
    old = zx.screen.wide_pixels
    zx.memory[address] = value
    pictures = zx.screen.pixels, zx.screen.full_pixels, zx.screen.wide_pixels
    zx.run(frames=2)
    assert all(
        map(np.array_equal, pictures, (zx.screen.pixels, zx.screen.full_pixels, zx.screen.wide_pixels))
    )
    assert (old != pictures[2]).any()


def test_copies_keep_it_and_a_run_ends_it():
    zx = idle()
    ran = zx.checkpoint()
    zx.memory[0x5800] = 16
    poked = zx.checkpoint()
    assert corner(zx.fork().screen.pixels) == corner(pickle.loads(pickle.dumps(zx)).screen.pixels) == RED
    zx.run(tstates=100)
    assert corner(zx.screen.pixels) == WHITE
    zx.wait_for(lambda zx: True)
    assert corner(zx.screen.pixels) == RED
    for state, colour in (ran, WHITE), (poked, RED):
        zx.restore(state)
        assert corner(zx.screen.pixels) == colour


def test_looking_changes_nothing(tmp_path):
    for name in "seen", "unseen":
        zx = running("f3 3c d3fe 320058 18f8")
        zx.memory[0x4000] = 255
        if name == "seen":
            zx.screen.save(tmp_path / "a.png")
        zx.save(tmp_path / f"{name}.szx")
    assert (tmp_path / "seen.szx").read_bytes() == (tmp_path / "unseen.szx").read_bytes()


def test_stripes_and_multicolour_stay_and_new_shapes_show():
    zx = running("f3 3c e63f d3fe 320058 18f6")  # for ever: the next border, and the next attribute
    last = zx.screen.pixels
    assert len(np.unique(last[24:32, 32], axis=0)) > 1 and len(np.unique(last[:, 0], axis=0)) > 1
    zx.memory[0x4001] = 255
    last[24, 40:48] = 0
    assert np.array_equal(zx.screen.pixels, last)


def test_one_change_of_border_is_no_stripe():
    zx = idle()
    zx.run(tstates=30_000)
    zx.memory[0x8000:0x8006] = bytes.fromhex("3e02 d3fe 18fe")
    zx.registers.pc = 0x8000
    zx.run(frames=1)
    assert {tuple(pixel) for pixel in zx.screen.pixels[:, 0]} == {WHITE, RED}
    zx.wait_for(lambda zx: True)
    assert {tuple(pixel) for pixel in zx.screen.pixels[:, 0]} == {RED}

import random

import numpy as np
import pytest

from rubberkey.machine import output
from rubberkey_ula.state import LOG_LENGTH
from tests.rig import FIRST_PIXEL, FOREVER, FRAME, LINE, MODELS, everything, out, rig, start, step

BLACK, BLUE, RED, WHITE = (0, 0, 0), (0, 0, 215), (215, 0, 0), (215, 215, 215)
# Fills the screen and flips the border for ever, out of step with the frame.
SCRIBBLE = "21 00 40  34 23 7d d3 fe 7c fe 5b 20 f6  3a 00 40 c6 07 32 00 58 18 e9"


def paper(zx):
    return zx.screen.full_pixels[48:240, 48:304]


def colour(pixels, y, x):
    return tuple(pixels[y, x])


def test_every_pixel_of_a_random_screen():
    zx, screen = rig(FOREVER), random.Random(3).randbytes(6912)
    zx.memory[0x4000:0x5B00] = screen
    phases = set()
    for _ in range(2):
        zx.run(frames=16)
        pixels = paper(zx)
        for flash in 0, 1:
            expected = np.empty_like(pixels)
            for y, x in np.ndindex(192, 256):
                attribute = screen[6144 + y // 8 * 32 + x // 8]
                ink = screen[y // 64 * 2048 + y % 8 * 256 + y % 64 // 8 * 32 + x // 8] >> 7 - x % 8 & 1
                number = attribute if ink ^ (flash & attribute >> 7) else attribute >> 3
                expected[y, x] = [(255 if attribute & 64 else 215) * (number >> bit & 1) for bit in (1, 2, 0)]
            phases |= {flash} if (pixels == expected).all() else set()
    assert phases == {0, 1}


@pytest.mark.parametrize("size", [(256, 192), (288, 216), (320, 240), (352, 288)])
def test_a_picture_owes_nothing_to_those_before_it(size):
    """Machines take turns on one canvas, FLASH goes on, and the caller scribbles on what it is given."""
    rng, machines, workspace = random.Random(4), [rig(FOREVER), rig(SCRIBBLE)], output.Workspace()
    machines[0].memory[0x4000:0x5B00] = rng.randbytes(6912)
    for _ in range(300):
        zx = rng.choices(machines, (9, 1))[0]
        zx.memory[rng.randrange(0x4000, 0x5B00)] = rng.randrange(256)
        zx.run(frames=rng.choice((1, 1, 9)))
        whole = np.empty((size[1], size[0], 3), np.uint8)
        draw, address = workspace.drawing(zx._machine.core, size, whole)
        draw(address)
        pixels = output.picture(zx._machine.core, size)
        assert (pixels == whole).all()
        pixels[:] = 7


def test_flash_swaps_every_16_frames():
    zx = rig(FOREVER)
    zx.memory[0x5800] = 0x80 | 0x10 | 0x01
    seen = []
    for _ in range(64):
        zx.run(frames=1)
        seen.append(colour(paper(zx), 0, 0))
    changes = [frame for frame in range(1, 64) if seen[frame] != seen[frame - 1]]
    assert set(seen) == {RED, BLUE}
    assert set(np.diff(changes)) == {16}


def test_pixels_are_the_middle_of_the_full_picture():
    zx = rig(SCRIBBLE)
    zx.run(frames=3)
    assert (zx.screen.pixels.shape, zx.screen.full_pixels.shape) == ((240, 320, 3), (288, 352, 3))
    assert (zx.screen.pixels == zx.screen.full_pixels[24:264, 16:336]).all()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("late", range(-24, 152, 7))
def test_the_border_changes_at_the_cell_under_the_beam(model, late):
    # OUT (n),A takes effect 8 T-states in. This is 10 lines above the picture, where nothing waits.
    zx = rig("d3 fe" + FOREVER, model, a=2, t=FIRST_PIXEL[model] - 10 * LINE[model] + late - 8)
    zx.run(frames=1)
    pixels, x = zx.screen.full_pixels, 48 + late // 4 * 8
    assert (pixels[:38] == WHITE).all()
    assert (pixels[38, :x] == WHITE).all()
    assert (pixels[38, x:] == RED).all()
    assert (pixels[39:48] == RED).all()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("early", "first_red_line"), [(2, 3), (1, 4)])
def test_an_attribute_counts_for_a_line_only_if_written_before_the_fetch(model, early, first_red_line):
    # A write that starts before contention does gets in first. One T-state later it waits for the ULA.
    zx = rig("77" + FOREVER, model, hl=0x5800, a=0x10, t=FIRST_PIXEL[model] + 3 * LINE[model] - early - 4)
    zx.run(frames=1)
    column = [colour(paper(zx), y, 0) for y in range(8)]
    assert column == [WHITE] * first_red_line + [RED] * (8 - first_red_line)


def test_a_bitmap_write_behind_the_beam_shows_in_the_next_frame():
    zx = rig("77 12" + FOREVER, hl=0x4000, de=0x4002, a=0xFF, t=14335 - 4)
    zx.run(frames=1)
    assert colour(paper(zx), 0, 0) == WHITE
    zx.run(frames=1)
    assert colour(paper(zx), 0, 0) == BLACK


def test_the_shadow_screen_takes_over_in_mid_frame():
    zx = rig("00", "128k")
    zx.memory.banks[5][:6912] = bytes(6144) + b"\x08" * 768
    zx.memory.banks[7][:6912] = bytes(6144) + b"\x10" * 768
    start(zx, "ed 79" + FOREVER, bc=0x3FFD, a=0x08, t=14362 + 100 * 228 - 40)
    zx.run(frames=1)
    assert (paper(zx)[:100] == BLUE).all()
    assert (paper(zx)[100:] == RED).all()


def test_the_screen_is_written_through_the_top_slot_too():
    zx = rig("00", "128k")
    out(zx, 0x7FFD, 0x0F)
    zx.memory.banks[7][:6912] = bytes(6912)
    start(zx, "77" + FOREVER, hl=0xD800, a=0x10, t=14362 + 4 * 228 - 40)
    zx.run(frames=1)
    assert [colour(paper(zx), y, 0) for y in range(8)] == [BLACK] * 4 + [RED] * 4


def test_a_poke_changes_nothing_that_the_beam_has_passed():
    zx = rig(FOREVER)
    zx.run(frames=1)
    before = zx.screen.pixels
    zx.run(tstates=14336 + 4 * 224 - 50)
    zx.memory[0x5800] = 0x10
    zx.run(tstates=20)
    assert (zx.screen.pixels == before).all()
    zx.run(frames=1)
    assert [colour(paper(zx), y, 0) for y in range(8)] == [WHITE] * 4 + [RED] * 4


@pytest.mark.parametrize("model", MODELS)
def test_the_result_does_not_depend_on_slicing_or_looking(model):
    whole, single, sliced = (rig(SCRIBBLE, model) for _ in range(3))
    whole.run(frames=1000)
    for _ in range(1000):
        single.run(frames=1)
    rng, left = random.Random(5), 1000 * FRAME[model]
    while left:
        length = min(left, rng.choice((1, 7, 300, 9000, 150_000) if left > 200_000 else (1, 50, 900)))
        sliced.run(tstates=length)
        left -= length
        assert sliced.screen.pixels.any()
    assert everything(whole) == everything(single) == everything(sliced)


@pytest.mark.parametrize("model", MODELS)
def test_the_busiest_frame_fits_the_log(model):
    zx = rig("31 00 5b 03" + " c5" * 3400 + " c3 00 80", model, bc=0)
    zx.memory[0x4000:0x5B00] = b"\xff" * 6912
    for _ in range(300):
        zx.run(frames=1)
        first, second = sorted(zx._machine.ula.log_ends)
        assert first < LOG_LENGTH <= second < 2 * LOG_LENGTH
    assert step(zx) > 0

from contextlib import closing

import numpy as np
import pygame
import pytest
from PIL import Image

from rubberkey.frontends.window.scaling import scaler_for
from tests.rubberkey.frontends.window.player import Player

# A red border and a blue one in turn: HALT / XOR 3 / OUT (254),A / JR back.
FLICKER = bytes([0x3E, 1, 0xFB, 0x76, 0xEE, 3, 0xD3, 0xFE, 0x18, 0xF9])


@pytest.fixture
def large(tmp_path, monkeypatch):
    with closing(Player(tmp_path, monkeypatch, scale=3)) as player:
        player.wait(1)
        player.notices.forget_trouble()
        yield player


def drawn(size, *pictures, is_crt=False):
    surface = pygame.Surface(size, 0, 32)
    scaler = scaler_for(pictures[0].shape[1::-1], surface.get_rect(), is_crt)
    for picture in pictures:
        scaler.draw(surface, picture)
    return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)


def noise(seed):
    return np.random.default_rng(seed).integers(0, 2, (240, 320, 3), np.uint8) * 255


def covered(count, by):
    """How much of each of `by` pixels each of `count` covers."""
    edges, window = np.linspace(0, by, count + 1), np.arange(by)[:, None]
    return np.clip(np.minimum(edges[1:], window + 1) - np.maximum(edges[:-1], window), 0, 1)


@pytest.mark.parametrize("size", [(613, 460), (1001, 751)])
def test_each_pixel_of_a_fitted_picture_is_the_average_of_what_it_covers(size):
    picture = noise(1)
    expected = covered(240, size[1]) @ picture[:, :, 0] @ covered(320, size[0]).T
    assert np.abs(drawn(size, picture)[:, :, 0] - expected).max() < 12


@pytest.mark.parametrize(("size", "is_crt"), [((640, 480), False), ((613, 460), False), ((1001, 751), True)])
def test_drawing_only_what_has_changed_gives_the_same_picture(size, is_crt):
    before, after = noise(1), noise(1)
    after[100:107] = noise(2)[:7]
    assert np.array_equal(drawn(size, before, after, is_crt=is_crt), drawn(size, after, is_crt=is_crt))


def test_a_window_just_too_small_for_twice_the_size_is_filled_when_asked(player):
    player.display.window.size = 620, 460
    for size, lit in ("whole", (240, 320)), ("fit", (460, 613)):
        player.settings.size = size
        player.wait(2)
        is_lit = player.pixels.any(axis=2)
        assert (is_lit.any(axis=1).sum(), is_lit.any(axis=0).sum()) == lit


@pytest.mark.parametrize(
    ("border", "width", "height", "scale"),
    [("none", 256, 192, 3), ("small", 288, 216, 3), ("full", 352, 288, 2)],
)
def test_each_border(large, border, width, height, scale):
    large.settings.border = border
    large.wait(2)
    part = large.zx.screen.full_pixels[144 - height // 2 :, 176 - width // 2 :][:height, :width]
    margins = (720 - height * scale) // 2, (960 - width * scale) // 2, 0
    assert np.array_equal(
        large.pixels, np.pad(part.repeat(scale, 0).repeat(scale, 1), [(m, m) for m in margins])
    )


def test_the_crt_has_a_gap_after_each_line_and_screenshots_stay_exact(large):
    large.tap("f10", "tab", "down", "left", "down", "right", "escape", "f12")
    light = large.pixels[300:330, 400:460].mean(axis=(1, 2)).reshape(10, 3)
    assert (light[:, 2] < 0.75 * light[:, 0]).all()
    assert light.mean() > 0.7 * 215
    assert np.array_equal(Image.open(large.home / "Pictures/Rubberkey/BASIC.png"), large.zx.screen.pixels)


def test_blending_mixes_the_light_of_two_frames(player):
    player.zx.load(FLICKER, address=32768)
    player.zx.registers.pc = 32768
    for blending, seen in (
        ("off", {(215, 0, 0), (0, 0, 215)}),
        ("on", {(157, 0, 157)}),
    ):  # 215 / 2 ** (1 / 2.2)
        player.settings.blending = blending
        player.wait(4)
        assert {player.wait(1) or tuple(player.pixels[100, 5].tolist()) for _ in range(4)} == seen
    assert player.pixels[100, 100].tolist() == [215, 215, 215]

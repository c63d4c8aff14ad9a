import pygame
import pytest

from rubberkey.frontends.window.views import keycaps, legends
from rubberkey.machine import keys
from rubberkey_media.basic.charset import CODES as SIGNS
from rubberkey_media.basic.tokens import CODES, KEYWORDS

E_LINE = 0x5C59


def edit_line(player):
    start = int.from_bytes(player.zx.memory[E_LINE : E_LINE + 2], "little")
    return player.zx.memory[start : start + 200].partition(b"\r")[0]


def held(player):
    player.wait()
    return keys.held(player.zx._machine.ula)


def test_taps_within_one_frame_all_arrive_in_order(player):
    player.tap(*"ehello1100")
    player.wait(100)
    assert edit_line(player) == b"\xeahello1100"


def test_overlapping_fingers(player):
    player.tap("e")
    for before, letter in zip("xabc", "abcd", strict=True):
        player.down(letter, letter)
        player.up(before)
        player.wait(2)
    player.up("d")
    player.wait(50)
    assert edit_line(player) == b"\xeaabcd"


@pytest.mark.parametrize("mode", ["typing", "raw"])
@pytest.mark.parametrize("frames", [0, 1, 2, 3, 5])
def test_alternate_arrows_never_type_digits(player, mode, frames):
    player.settings.keys = mode
    player.tap(*"eab")
    for before, arrow in [("right", "left"), ("left", "right")] * 8:
        player.down(arrow)
        player.wait(frames)
        player.up(before)
        player.wait(frames)
    player.up("right")
    player.wait(250)
    assert edit_line(player) == b"\xeaab"


def test_one_of_two_shifts_keeps_caps_down(player):
    player.settings.keys = "raw"
    player.down("left shift")
    player.down("right shift")
    player.up("left shift")
    assert held(player) == keys.parse("caps")
    player.up("right shift")
    assert held(player) == 0


def test_raw_keys_go_by_position_and_combine(player):
    player.settings.keys = "raw"
    player.down("a", "a", place="q")  # a French keyboard
    player.down("p", "p")
    player.down("left ctrl")
    assert held(player) == keys.parse("q+p+symbol")


def test_a_game_gets_several_keys_at_once_in_typing_mode(player):
    player.run("10 GO TO 10")
    player.wait(60)
    for letter in "qp":
        player.down(letter, letter)
    assert held(player) == keys.parse("q+p")


def test_losing_focus_releases_everything(player):
    player.settings.arrows = "joystick"
    player.down("a", "a")
    player.down("left")
    assert held(player) == keys.parse("a+joy-left")
    player.down("f8")
    player.post(pygame.WINDOWFOCUSLOST)
    assert held(player) == 0
    assert not player.controls.runner.is_fast_forwarding


def test_keys_pressed_in_a_pause_or_a_list_do_not_arrive_later(player):
    player.tap("f7", "p", "f7", "f2", "p", "down", "escape")
    player.wait(30)
    assert edit_line(player) == b""


def test_the_drawn_keyboard_has_every_keyword():
    assert {word for row in legends.ROWS for key in row for word in key[1:]} >= {*KEYWORDS.values()}


def test_a_click_on_each_word_makes_the_rom_type_it(player):
    player.tap("f1")
    boxes = keycaps.boxes()
    for key in (key for row in legends.ROWS for key in row):
        box = boxes[key.key]
        places = [
            (key.keyword, box.centerx, box.bottom - 8),
            (key.symbol, box.right - 10, box.top + 10),
            (key.above * key.key.isalpha(), box.centerx, box.top - 8),
            (key.below, box.centerx, box.bottom + 8),
        ]
        for word, x, y in (place for place in places if place[0]):
            player.click(x, y)
            player.until(lambda: edit_line(player))
            assert edit_line(player) == bytes([CODES.get(word) or SIGNS[word]]), word
            player.tap("backspace")
            player.until(lambda: not edit_line(player))


def test_a_clicked_shift_holds_for_the_next_key(player):
    player.tap("f1")
    for name in "p", "symbol", "p", "caps", "a", "a", "caps", "symbol", "m":
        player.click(*keycaps.boxes()[name].move(-25, 0).center)
    player.wait(100)
    assert edit_line(player) == bytes([CODES["PRINT"], *b'"Aa', CODES["PI"]])


def test_typing_into_128_basic(player):
    player.tap("shift+f10", "down", "return")
    player.wait(60)
    player.tap(*"print", "space", *"1100", "return")
    player.shows("print 1100\n1100")


def test_a_long_paste_is_hurried_and_escape_stops_it(player, monkeypatch):
    listing = "".join(f'{line} PRINT "line {line}"\n' for line in range(1, 41))
    monkeypatch.setattr(pygame.scrap, "get_text", lambda: listing)
    player.tap("insert")
    player.wait(1)
    player.tap("escape")
    player.wait()
    assert 0 < len(player.zx.basic.listing.splitlines()) < 40
    player.tap("shift+f2", "insert")
    player.until(lambda: not player.session.is_pasting, 50)
    assert player.zx.basic.listing.split() == listing.split()

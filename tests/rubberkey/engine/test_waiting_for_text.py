"""What satisfies a wait for text: a game's own font does, and the ROM's loading messages do not."""

import re

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from rubberkey.ocr import fonts
from tests.rubberkey.ocr.test_fonts import TEXT, draw, line, showing
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/answers"


@pytest.fixture
def searches(monkeypatch):
    made, find = [], fonts.find
    monkeypatch.setattr(fonts, "find", lambda *given: made.append(1) or find(*given))
    return made


def comes(zx, wanted, timeout=0):
    try:
        zx.wait_for(wanted, timeout)
    except TimeoutError:
        return False
    return True


def test_a_tape_with_its_own_font(capsys):
    for steps in ["--wait", "PRESS FIRE"], ["--frames", "100"]:
        assert main(["run", str(CASES / "own-font.tap"), *steps, "--text"]) == 0
        assert "PRESS FIRE TO BEGIN" in capsys.readouterr().out


def test_a_screen_that_can_be_read_is_never_searched(searches):
    assert main(["run", str(CASES / "ready.bas"), "--wait", "READY", "--text"]) == 0
    assert not comes(Spectrum(), "never", 100) and not searches


@pytest.mark.parametrize(
    ("font_comes", "text_comes", "top"), [(1500, 1501, 16), (1507, 1507, 19), (0, 1511, 0), (0, 1511, 184)]
)
def test_a_text_that_stays_a_second_late_in_a_long_wait(searches, font_comes, text_comes, top):
    zx, font = showing()
    zx.memory[0x4000:0x5800] = bytes(6144)

    def play():
        zx.memory[0x4800:0x4820] = zx.memory[0x8100 + zx.frames // 64 :][:32]  # an ever-changing picture
        if zx.frames == max(font_comes, 1):
            zx.memory[0x9003:0x9303] = font
        if zx.frames in (text_comes, text_comes + 50):
            draw(zx, font, TEXT if zx.frames == text_comes else " " * len(TEXT), top)

    zx._engine.frame_hooks.append(play)
    zx.wait_for("ENGLISH", timeout=1600)
    assert zx.frames < text_comes + 50 and line(zx, (top + 3) // 8) == TEXT
    assert len(searches) < 10


def loaded(tmp_path, listing):
    (path := tmp_path / "passed.bas").write_text(listing)
    zx = Spectrum()
    zx.load(path)
    zx.run(frames=20)
    return zx


def test_a_loading_message_satisfies_only_a_wait_with_its_words(tmp_path):
    zx = loaded(tmp_path, "10 PAUSE 0")
    zx.save(tmp_path / "a.z80")
    for machine in zx, Spectrum.open(tmp_path / "a.z80"):
        for wanted in "passed", "gram", ":", re.compile(r"pass\w+"), re.compile(r"\S"):
            assert not comes(machine, wanted)
        for wanted in "Program: passed", "Program", re.compile(r"program:\s+p", re.IGNORECASE):
            assert comes(machine, wanted)


@pytest.mark.parametrize(
    ("statement", "wanted", "is_met"),
    [
        ('PRINT "passed"', "passed", True),
        ('PRINT "Program: mine"', "mine", True),
        ('PRINT AT 1,20;"mine"', "mine", True),
        ('PRINT AT 1,0;"mine"', "mine", True),
        ('PRINT AT 1,0;"mine"', "passed", False),
    ],
)
def test_what_the_program_prints_still_counts(tmp_path, statement, wanted, is_met):
    assert comes(loaded(tmp_path, f"10 {statement}: PAUSE 0"), wanted) == is_met


@pytest.mark.parametrize(
    ("what", "label"), [("CODE 0,1", "Bytes"), ("DATA a()", "Number array"), ("DATA a$()", "Character array")]
)
def test_each_kind_of_block_even_as_it_is_printed(tmp_path, what, label):
    zx = Spectrum()
    zx.load(f'10 DIM a(1): DIM a$(1): SAVE "zqzqzqzq" {what}'.encode())
    zx.wait_for("Start tape")
    zx.press("enter")
    zx.wait_for("0 OK")
    zx.save(tmp_path / "a.tap")
    zx.load(b'10 PAUSE 5: LOAD "other"')
    zx.tape.insert(tmp_path / "a.tap")
    assert not comes(zx, "zq", 400) and comes(zx, f"{label}: zq")

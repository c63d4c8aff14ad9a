import pickle
import zipfile

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from rubberkey.loader.glance import glance
from rubberkey.loader.sides import Shelf
from rubberkey_media.tape.block import code_blocks
from tests import sides
from tests.disk_images import scl
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import blocks, tape, write

PROGRAM, DATA = tape("10 STOP"), sides.DATA


def titled(title, *data):
    return samples.tzx(samples.archive({0: title}), *map(samples.standard, data))


@pytest.mark.parametrize(
    ("first", "second", "content", "is_paired"),
    [
        ("game-side-1.tap", "game-side-2.tap", PROGRAM, True),
        ("Game - Side A.TAP", "game_sideb.tap", DATA, True),
        ("GameSideA.tap", "GameSideB.tap", DATA, True),
        ("G (1985)(P)(Tape 1 of 2 Side A)[a].tap", "G (1985)(P)(Tape 2 of 2 Side A)(Levels).tap", DATA, True),
        ("game.tap", "game side 2.tap", PROGRAM, True),
        ("game1.tap", "game2.tap", DATA, True),
        ("game.tap", "game-levels.tap", DATA, True),
        ("game.tap", "game2.tap", PROGRAM, False),  # a sequel
        ("game-part-1.tap", "game-part-2.tap", PROGRAM, False),
        ("dark-side.tap", "dark-side-2.tap", PROGRAM, False),
        ("game-side-1.tap", "game-2-side-2.tap", DATA, False),
        ("a/game-side-1.tap", "b/game-side-2.tap", DATA, False),
        ("game-side-1.tap", "game-side-2.scl", scl(), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_pairing_by_name(first, second, content, is_paired):
    files = {first: PROGRAM, second: content}
    shelf = Shelf(files, files.__getitem__)
    assert (shelf.program_of(first), shelf.program_of(second)) == (None, first if is_paired else None)
    assert shelf.sides_of(first) == [first, second][: 1 + is_paired]


def test_pairing_by_title():
    program, data = blocks("10 STOP"), samples.block(7, b"x")
    files = {
        "x.tzx": titled(b"Robot - Side A", *program),
        "m.tzx": titled(b"Robot - Side B", data),
        "quiz.tzx": titled(b"Quiz", *program),
        "quiz-128.tzx": titled(b"Quiz", *program),
        "more.tzx": titled(b"Quiz", data),
    }
    shelf = Shelf(files, files.__getitem__)
    assert [*map(shelf.program_of, files)] == [None, "x.tzx", None, None, "quiz.tzx"]
    assert shelf.sides_of("x.tzx") == ["x.tzx", "m.tzx"]


@pytest.mark.parametrize(
    ("content", "is_data"),
    [
        (scl((b"level", b"C", 30000, 3, b"abc")), True),
        (scl((b"boot", b"B", 6, 6, b"\0\1\2\0\xe2\r\x80\xaa\1\0")), False),
        (samples.tap(*code_blocks(b"font", 64768, bytes(768))), True),
        (samples.tap(*code_blocks(b"game", 16384, bytes(49152))), False),
    ],
    ids=["levels", "boot", "font", "code over the stack"],
)
def test_what_is_only_data(content, is_data):
    assert glance(content, "side 2").is_data == is_data


def test_each_dump_takes_its_like():
    files = {f"G (Side {side}){flag}.tap": PROGRAM for side in "AB" for flag in ("", "[a]")}
    shelf = Shelf(files, files.__getitem__)
    for flag in "", "[a]":
        assert shelf.sides_of(f"G (Side A){flag}.tap") == [f"G (Side {side}){flag}.tap" for side in "AB"]


@pytest.mark.parametrize("pair", [sides.BY_NAME, sides.HEADERLESS, sides.OWN_LOADER], ids=range(3))
def test_the_next_side_goes_in_when_a_loader_wants_it(tmp_path, capsys, pair):
    first = tmp_path / "g-side-1.tap"
    first.write_bytes(pair[0])
    assert main(["run", str(first)]) == 1
    assert "the tape has ended" in capsys.readouterr().err
    (tmp_path / "g-side-2.tap").write_bytes(pair[1])
    assert main(["run", str(first), "--text"]) == 0
    assert "GOT 42" in capsys.readouterr().out


def test_turning_over_is_the_same_however_the_run_is_cut(tmp_path):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        for side, data in zip("AB", sides.OWN_LOADER, strict=True):
            archive.writestr(f"G Side {side}.tap", data)
    whole = Spectrum.open(tmp_path / "g.zip" / "G Side A.tap")
    cut = pickle.loads(pickle.dumps(whole))
    whole.run(frames=350)
    for _ in range(50):
        cut.run(frames=7)
    assert "GOT 42" in whole.screen.text
    assert (whole.tstates, whole.memory[0x4000:]) == (cut.tstates, cut.memory[0x4000:])


def test_a_damaged_side_does_not_stop_its_program(tmp_path):
    write(tmp_path, {"g-side-1.tap": tape("10 PRINT 7"), "g-side-2.tzx": b"ZXTape!\x1a"})
    Spectrum.open(tmp_path / "g-side-1.tap").wait_for("0 OK")


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_a_pilot_tone_that_is_only_just_long_enough(model):
    """The ROM's delay and its 256 pairs take 2,128 pulses of a 48K, and fewer of a 128K."""
    zx = Spectrum(model)
    count = 2140 if model == "48k" else 2120
    timing = 2165, 714, 714, 855, 1710, count
    zx.load(sides.own_loader_with(samples.pause(3000), samples.turbo(samples.block(7, b"\x2a"), timing)))
    zx.wait_for("GOT 42", timeout=300)


@pytest.mark.parametrize("fast", [True, False])
def test_a_long_tone_is_sounding_at_a_loaders_first_glance(fast):
    # LD BC,0; LD D,C; then 256 times: IN A,(254); AND 64; CP D; LD D,A; JR Z,+1; INC C; DJNZ. RET
    code = bytes.fromhex("010000 51 dbfe e640 ba 57 2801 0c 10f5 c9")
    listing = "10 FOR n=0 TO 15: READ b: POKE 50000+n,b: NEXT n: PAUSE 100: PRINT USR 50000>2\n"
    listing += f"20 DATA {','.join(map(str, code))}"
    zx = Spectrum("48k")
    zx.load(samples.tzx(*map(samples.standard, blocks(listing)), samples.tone(1500, 30_000)), fast=fast)
    zx.wait_for("0 OK")
    assert zx.screen.text.split()[-4:-3] == ["1"]

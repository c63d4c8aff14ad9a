import random

import pytest

import rubberkey
from rubberkey import Spectrum
from tests.media import samples as s
from tests.rig import FOREVER, MODELS, rig
from tests.support import link

BOTH_WAYS = pytest.mark.parametrize("fast", [True, False], ids=["fast", "real-time"])
LEVEL = random.Random(1).randbytes(300)
CODE = [s.header(3, b"level", len(LEVEL), 40000, 0), s.block(0xFF, LEVEL)]


def blocks_of(listing):
    zx = Spectrum()
    zx.tape.insert(listing.encode())
    return [block.data for block in zx.tape.blocks]


def report(zx):
    zx.wait_for(lambda zx: zx.basic.report)
    return str(zx.basic.report)


@BOTH_WAYS
@pytest.mark.parametrize("model", MODELS)
def test_load_returns_before_the_first_statement(model, fast):
    zx = Spectrum(model)
    zx.load(b"10 POKE 40000,1", fast=fast)
    assert (zx.memory[40000], zx.frames, zx.basic.listing.strip()) == (0, 0, "10 POKE 40000,1")
    zx.run(frames=1)
    assert zx.memory[40000] == 1


@BOTH_WAYS
@pytest.mark.parametrize("model", MODELS)
def test_a_multi_load_waits_for_the_player(model, fast):
    game = blocks_of('10 PRINT "ready"\n20 IF INKEY$="" THEN GO TO 20\n30 LOAD "" CODE')
    zx = Spectrum(model)
    zx.load(s.tap(*game, *CODE), fast=fast)
    zx.wait_for("ready")
    zx.run(frames=1000)
    assert (zx.tape.playing, zx.tape.position) == (False, 2)
    zx.press("a")
    assert report(zx) == "0 OK, 30:1"
    assert zx.memory[40000:40300] == LEVEL


@BOTH_WAYS
@pytest.mark.parametrize(
    ("command", "blocks", "expected"),
    [
        ('LOAD "level" CODE', [*s.PUFFIN, *CODE], "0 OK, 10:1"),
        ('LOAD "" CODE: VERIFY "" CODE', CODE * 2, "0 OK, 10:2"),
        ('VERIFY "" CODE', CODE, "R Tape loading error, 10:1"),
        ('LOAD "" CODE', [CODE[0], s.block(0xFF, LEVEL[:200])], "R Tape loading error, 10:1"),
        ('LOAD "" CODE', [CODE[0], s.block(0xFF, LEVEL + b"longer")], "R Tape loading error, 10:1"),
    ],
    ids=["by name", "verified", "verify fails", "short", "long"],
)
def test_both_ways_give_the_roms_report(command, blocks, expected, fast):
    zx = Spectrum()
    zx.load(s.tap(*blocks_of(f"10 {command}"), *blocks), fast=fast)
    assert report(zx) == expected
    assert zx.memory[40000:40200] == (bytes(200) if command.startswith("VERIFY") else LEVEL[:200])


def test_a_loader_that_enters_the_rom_part_way_is_instant_too():
    # SCF; INC D; EX AF,AF'; DEC D; DI; CALL 0x0562
    zx = rig("37 14 08 15 f3 cd 62 05" + FOREVER, a=0xFF, ix=40000, de=len(LEVEL))
    zx.tape.insert(s.tap(CODE[1]))
    assert zx.run(frames=1).pc == 0x8008
    assert (zx.memory[40000:40300], zx.registers.f & 1) == (LEVEL, 1)


def test_a_turbo_loader_gets_real_pulses():
    # The ROM's loader, moved to 0x8556, with its bit threshold and edge delay changed for double speed.
    loader = bytearray(Spectrum().memory[0x0556:0x0605])
    for at in (0x056E, 0x057D, 0x0584, 0x0593, 0x059D, 0x05CC, 0x05D7, 0x05E5):
        assert loader[at - 0x0556] == 0x05
        loader[at - 0x0556] = 0x85
    loader[0x05CF - 0x0556], loader[0x05E8 - 0x0556] = 0xC3, 0x04
    zx = rig("37 cd 56 85 f3" + FOREVER, a=0xFF, ix=40000, de=len(LEVEL))
    zx.memory[0x8556:0x8605] = loader
    zx.tape.insert(s.tzx(s.turbo(CODE[1], (2168, 667, 735, 430, 860, 3223))))
    zx.wait_for(lambda zx: zx.registers.pc == 0x8005)
    assert (zx.memory[40000:40300], zx.registers.f & 1) == (LEVEL, 1)
    assert zx.frames > 100


@BOTH_WAYS
def test_a_header_with_more_bytes_after_its_checksum_still_starts_a_program(fast):
    zx = Spectrum()
    zx.load(s.tap(s.HEADER + b"\0", s.DATA), fast=fast)
    assert (zx.tape.blocks[0].name, report(zx)) == ("odd", "0 OK, 10:1")


def test_a_tzx_with_its_version_bytes_swapped_loads_with_a_warning():
    zx = Spectrum()
    with pytest.warns(rubberkey.MediaWarning, match="version 10"):
        zx.load(b"ZXTape!\x1a\x0a\x01" + b"".join(map(s.standard, s.PUFFIN)))
    assert report(zx) == "0 OK, 10:1"


def test_a_tape_of_code_is_loaded_as_code():
    zx = Spectrum()
    zx.load(s.tap(*CODE))
    assert (zx.memory[40000:40300], report(zx)) == (LEVEL, "0 OK, 0:1")


def test_a_tape_that_load_cannot_start_says_what_it_holds():
    with pytest.raises(rubberkey.Error, match=r"no program or code.*300 bytes"):
        Spectrum().load(s.tap(CODE[1]))


def test_the_buttons():
    zx = Spectrum()
    zx.type("LET a=5\n")
    zx.tape.insert(s.tap(*s.PUFFIN, *CODE))
    assert [block.name for block in zx.tape.blocks] == ["odd", None, "level", None]
    zx.tape.play()
    zx.run(frames=350)  # a header lasts 5.1 s, and its pause 1
    zx.tape.stop()
    progress = zx.tape.progress
    zx.run(frames=200)
    assert (zx.tape.playing, zx.tape.position, zx.tape.progress) == (False, 1, progress)
    zx.tape.seek(2)
    zx.type('LOAD "" CODE\n')
    assert (report(zx), zx.basic.variables["a"], zx.tape.position) == ("0 OK, 0:1", 5, 4)
    zx.tape.rewind()
    zx.type('LOAD ""\n')
    zx.wait_for("PUFFIN")
    with pytest.raises(rubberkey.Error, match="the block"):
        zx.tape.seek(4)
    zx.tape.eject()
    with pytest.raises(rubberkey.Error, match="no tape"):
        zx.tape.play()


@BOTH_WAYS
@pytest.mark.parametrize("model", MODELS)
def test_save_is_captured(model, fast, tmp_path):
    zx = Spectrum(model)
    zx.load(b'10 SAVE "level" CODE 40000,300', fast=fast)
    zx.memory[40000:40300] = LEVEL
    zx.wait_for("press any key")
    zx.press("space" if model == "48k" else "a")
    assert report(zx) == "0 OK, 10:1"
    header, data = zx.tape.saved
    assert (header[:16], data) == (CODE[0][:16], CODE[1])
    zx.save(tmp_path / "a.tap")
    zx.tape.save(tmp_path / "a.tzx")
    assert (tmp_path / "a.tap").read_bytes() == s.tap(header, data)
    assert (tmp_path / "a.tzx").read_bytes()[10:] == s.standard(header) + s.standard(data)


def test_save_never_overwrites_the_source_tape(tmp_path):
    source = s.tap(*blocks_of('10 SAVE "x"'))
    (tmp_path / "a.tap").write_bytes(source)
    link(tmp_path / "link.tap", "a.tap")
    zx = Spectrum()
    zx.load(tmp_path / "a.tap")
    zx.wait_for("press any key")
    zx.press("a")
    report(zx)
    for name in "a.tap", "link.tap":
        with pytest.raises(rubberkey.Error, match="not overwritten"):
            zx.save(tmp_path / name)
    assert (tmp_path / "a.tap").read_bytes() == source

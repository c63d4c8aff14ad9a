"""What one program's row says."""

import io
import random

import pytest
from PIL import Image

from rubberkey import Spectrum
from rubberkey.frontends.batch.jobs import BatchOptions, Job
from rubberkey.frontends.batch.worker import examine
from rubberkey.loader import LoadOptions
from rubberkey.machine.options import MachineOptions
from tests import sides
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import RESTLESS, blocks, tape

PICTURE = random.Random(1).randbytes(6912)
SCREEN = samples.header(3, b"screen", 6912, 16384, 0), samples.block(0xFF, PICTURE)


def row(data, name="a.tap", model=None, timeout=600, load_timeout=90_000, **loading):
    settings = BatchOptions(MachineOptions(model), LoadOptions(timeout=load_timeout, **loading), timeout)
    return examine(Job(name, "digest", data, settings))


@pytest.mark.parametrize(
    ("listing", "status", "report", "cause"),
    [
        ('10 PRINT "HI"', "ok", "0 OK, 10:1", None),
        ('10 PRINT "HI": STOP', "ok", "9 STOP statement, 10:2", None),
        ('10 PRINT "HI": PAUSE 0', "ok", None, None),
        ("10 PRINT 1/0", "error", "6 Number too big, 10:1", "BASIC stopped with 6 Number too big, 10:1"),
        (RESTLESS, "timeout", None, "the screen had not settled after 600 frames"),
    ],
)
def test_endings(listing, status, report, cause):
    result = row(tape(listing))
    assert (result.status, result.report, result.cause, result.model) == (status, report, cause, "48k")
    assert listing in result.files[".bas"].decode()
    assert Image.open(io.BytesIO(result.files[".png"])).size == (320, 240)


@pytest.mark.parametrize(
    ("name", "listing", "model"),
    [
        ("a.tap", '10 PRINT "HI"', "48k"),
        ("a (128K).tap", '10 PRINT "HI"', "128k"),
        ("a1280.tap", '10 PRINT "HI"', "48k"),
        ("a.tap", '10 PRINT "HI": PLAY "c"', "128k"),
        ("a.tap", '10 PRINT "HI": OUT 65533,7', "128k"),
        ("a 48k.tap", '10 PRINT "HI": OUT 65533,7', "48k"),
        ("a (Pentagon).tap", '10 PRINT "HI"', "pentagon"),
        ("a 48k.tap", '10 PRINT "HI": PLAY "c"', "128k"),
        # 14446 is spare in the 48K's ROM, and in use in the 128K's.
        ("a.tap", '10 IF PEEK 14446=255 THEN PRINT "Needs a 128K": STOP\n20 PRINT "HI"', "128k"),
        ("a.tap", '10 PRINT "HI, and try our 128K game"', "48k"),
        ("a.tap", '10 IF PEEK 14446=255 THEN RANDOMIZE USR 0\n20 PRINT "HI"', "128k"),
        ("128.tap", '10 IF PEEK 14446<>255 THEN CLS : PAUSE 0\n20 PRINT "HI"', "48k"),
    ],
)
def test_the_model_is_chosen(name, listing, model):
    result = row(tape(listing), name)
    assert (result.model, result.status, result.warnings) == (model, "ok", [])
    assert "HI" in result.text


@pytest.mark.parametrize(
    ("listing", "status", "shows"),
    [
        ('10 PRINT FLASH 1;"HI": PAUSE 0', "ok", "title"),
        (RESTLESS, "timeout", "animation"),
        ("10 CLS : PAUSE 0", "ok", "blank"),
        ("10 CLS", "ok", "report"),
        ('10 PRINT "HI": PRINT 1/0', "error", "report"),
        ("10 RANDOMIZE USR 0", "error", "reset"),
        ('10 PRINT "© 1982 Sinclair Research Ltd": PAUSE 0', "ok", "title"),
        ('10 PRINT "SIDE B": LOAD ""', "error", "waiting for a tape"),
    ],
)
def test_what_the_picture_shows(listing, status, shows):
    result = row(tape(listing))
    assert (result.status, result.shows) == (status, shows)
    frames = result.animation and Image.open(io.BytesIO(result.animation)).n_frames
    assert frames > 10 if shows == "animation" else frames is None


def test_a_tape_of_one_picture_shows_it():
    result = row(samples.tap(*SCREEN))
    assert (result.shows, result.started) == ("title", '48K, LOAD "" CODE: it needs no more')


def test_a_slide_show_that_goes_round_is_an_animation():
    data = samples.tap(*blocks('10 CLS : LOAD "screen"SCREEN$ : PAUSE 20: GO TO 10'), *SCREEN)
    assert row(data, load_timeout=10**9).shows == "animation"


def test_a_tzx_may_name_its_model():
    only_128k = b"\x33\x02" + bytes([0, 1, 3, 0, 3, 0])
    data = samples.tzx(only_128k, *map(samples.standard, samples.PUFFIN))
    assert row(data, "a.tzx").model == "128k"


def test_a_given_model_holds_or_the_file_is_refused(tmp_path):
    result = row(tape('10 PLAY "c"'), model="48k")
    assert (result.model, result.status) == ("48k", "error")
    zx = Spectrum("128k")
    zx.load(b'10 PRINT "HI": PAUSE 0')
    zx.save(tmp_path / "a.z80")
    assert row((tmp_path / "a.z80").read_bytes(), "a.z80", model="48k").status == "refused"
    result = row((tmp_path / "a.z80").read_bytes(), "a.z80")
    assert (result.model, result.status) == ("128k", "ok")
    assert "HI" in result.text
    assert b'PRINT "HI"' in result.files[".bas"]


def test_a_screen_has_a_picture_and_no_listing():
    result = row(bytes(6144) + b"\x10" * 767 + b"\x20", "a.scr")
    assert (result.status, list(result.files)) == ("ok", [".png"])
    assert Image.open(io.BytesIO(result.files[".png"])).getpixel((160, 120)) == (215, 0, 0)


def test_the_seed_is_set():
    assert "1234" in row(tape("10 PRINT PEEK 23670+256*PEEK 23671"), seed=1234).text


def test_a_loader_that_rests_between_blocks_is_waited_for():
    data = samples.tap(*blocks('10 PRINT "WAIT": PAUSE 400: LOAD "" SCREEN$ : PRINT "LOADED"'), *SCREEN)
    assert row(data).report == "0 OK, 10:4"


def test_a_program_that_waits_for_a_key_before_loading_more_is_settled():
    result = row(samples.tap(*blocks('10 PRINT "KEY?": PAUSE 0: LOAD "" SCREEN$'), *SCREEN))
    assert (result.status, result.warnings) == ("ok", [])
    assert "KEY?" in result.text


def test_a_blank_screen_is_waited_for_and_then_mentioned():
    assert "HI" in row(tape('10 CLS : PAUSE 400: PRINT "HI": PAUSE 0')).text
    assert row(tape("10 CLS : PAUSE 0")).warnings == ["the screen is blank"]


def test_a_moving_tape_has_its_own_limit():
    data = samples.tap(*blocks('10 LOAD "" SCREEN$'), *SCREEN)
    assert row(data, fast=False, timeout=200).report == "0 OK, 10:1"
    result = row(data, fast=False, timeout=200, load_timeout=1500)
    assert result.status == "timeout" and "still loading after 1,500 frames" in result.cause


def test_a_tape_that_ends_too_soon():
    for result in (
        row(samples.tzx(samples.tone(3000, 500)), "a.tzx"),
        row(tape('10 PRINT "HI": LOAD "" CODE')),
    ):
        assert result.status == "error" and "the tape has ended" in result.cause


def test_damage_is_a_warning_and_rubbish_is_refused():
    result = row(samples.odd("stray-byte.tap"))
    assert (result.status, len(result.warnings)) == ("ok", 1)
    result = row(samples.odd("web-page.tap"))
    assert (result.status, result.model, result.text, result.files) == ("refused", None, None, {})
    assert "web page" in result.cause


def test_a_tape_that_its_trial_has_played_gives_the_same_row():
    data = sides.own_loader_with(samples.turbo(samples.block(7, b"\x2a")))
    after_trial, afresh = row(data, "a.tzx"), row(data, "a.tzx", seed=1)
    assert "GOT 42" in after_trial.text
    assert after_trial == afresh

"""The chooser, and tapes that need care."""

import bz2
import gzip
import lzma

import pytest

from rubberkey import Error, Spectrum
from rubberkey.core.cores import CORES
from rubberkey.frontends.cli import main
from rubberkey.machine import storage
from rubberkey_ula.models import MODELS
from tests import support
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import blocks, tape


def field(name):
    return support.FIELD_FILES / "starting" / name


def shown(zx, frames=300):
    zx.run(frames=frames)
    return zx.screen.text


def code(name, address, data):
    return samples.header(3, name, len(data), address, 32768), samples.block(0xFF, data)


def printing(text):
    """Machine code that prints on the upper screen, and returns."""
    return bytes.fromhex("3e02 cd0116") + b"".join(bytes([0x3E, letter, 0xD7]) for letter in text) + b"\xc9"


UNSTARTED = "#autostart none\n"


@pytest.mark.parametrize(
    ("name", "how", "text"),
    [
        ("needs-128k.bas", "128K, Tape Loader", "tune over"),
        ("no-autostart.tap", '48K, LOAD "", then RUN', "THE GAME"),
        ("usr0.tap", "128K, USR 0 mode", "bank 1 holds 11"),
        ("code-first.tap", '48K, LOAD "" CODE', "code started"),
        ("wind-back.tap", '48K, LOAD ""', "back at one"),
    ],
)
@pytest.mark.parametrize("fast", [True, False])
def test_a_program_starts_with_no_option(name, how, text, fast):
    zx = Spectrum.open(field(name), fast=fast)
    assert zx.choice.startswith(f"{how}: ")
    zx.wait_for(text, timeout=4000)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("glancing-loader.tzx", "arrived"),
        ("silent-gap.tzx", "gap was quiet"),
        ("thin-sound.wav.gz", "thin but clear"),
        ("packed.tap.bz2", "unpacked"),
    ],
)
@pytest.mark.parametrize("fast", [True, False])
def test_a_tape_that_loads_in_fuse_loads_here(name, text, fast):
    zx = Spectrum()
    zx.load(field(name), fast=fast)
    zx.wait_for(text, timeout=3000)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_packed_tape_opens_and_a_cut_one_is_refused(packer):
    packed = packer.compress(tape('10 PRINT "INSIDE"'))
    assert "INSIDE" in shown(Spectrum.open(packed))
    with pytest.raises(Error, match="damaged or cut short"):
        Spectrum.open(packed[:-12])


@pytest.mark.parametrize(
    ("listing", "how"),
    [
        # The ports are worked out, so that only a trial can tell.
        (
            '10 OUT 65000+533,8: OUT 49000+149,15: PRINT "HI"',
            "128K, Tape Loader: it writes to the 128K's sound",
        ),
        ('10 PRINT "HI": PAUSE 0: OUT 32000+765,17', "128K, Tape Loader: it writes to the 128K's memory"),
        # 14446 is spare in the 48K's ROM, and 128 BASIC keeps code at 23296.
        ('10 IF PEEK 14446=255 THEN RANDOMIZE USR 0\n20 PRINT "HI"', "128K, Tape Loader: on a 48K it resets"),
        (
            '10 IF PEEK 14446=255 OR PEEK 23296 THEN NEW\n20 PRINT "HI"',
            "128K, USR 0 mode: in 128 BASIC it resets",
        ),
        (f'{UNSTARTED}10 PLAY "c": PRINT "HI"', "128K, Tape Loader, then RUN"),
    ],
)
def test_trials_settle_what_the_signs_do_not(listing, how):
    zx = Spectrum.open(tape(listing))
    assert zx.choice.startswith(how)
    assert "HI" in shown(zx)


def test_a_reset_that_comes_only_after_a_key_counts_too():
    listing = '10 PRINT "HI": OUT 65533,7: PAUSE 0: IF PEEK 23296 THEN NEW\n20 PAUSE 0: GO TO 20'
    assert Spectrum.open(tape(listing)).choice == "128K, USR 0 mode: in 128 BASIC it resets at a key"


def test_a_program_that_needs_its_saved_variables_is_not_run_but_gone_to():
    author = Spectrum()
    author.type('10 PRINT a$\nLET a$="KEPT"\nSAVE "v"\n ')
    author.run(frames=200)
    zx = Spectrum.open(samples.tap(*author.tape.saved))
    assert "then GO TO 0" in zx.choice
    assert "KEPT" in shown(zx)


def test_a_loader_may_lead_to_a_program_with_no_autostart_line():
    data = samples.tap(*blocks('10 LOAD ""'), *blocks(f'{UNSTARTED}5 PRINT "SECOND"'))
    assert "SECOND" in shown(Spectrum.open(data))


def test_bare_code_is_called_and_mere_data_is_not():
    assert "CALLED" in shown(Spectrum.open(samples.tap(*code(b"c", 40000, printing(b"CALLED")))))
    assert "USR" not in Spectrum.open(samples.tap(*code(b"d", 40000, b"\xc7"))).choice


def test_the_seed_is_set_before_a_program_that_is_run():
    zx = Spectrum.open(tape(f"{UNSTARTED}10 PRINT PEEK 23670+256*PEEK 23671"), seed=1234)
    assert zx.frames == 0
    assert "1234" in shown(zx)


def test_arguments_stay_fixed():
    zx = Spectrum.open(tape('10 PLAY "c"'), model="48k")
    assert zx.model == "48k"
    assert "C Nonsense in BASIC, 10:1, but nothing else does better" in zx.choice
    assert "only the notes" in shown(Spectrum.open(field("code-first.tap"), loader="basic"))
    assert Spectrum.open(tape("10 STOP"), loader="usr0").model == "128k"


@pytest.mark.parametrize(("listing", "model"), [('10 PRINT "HI"', "48k"), ('10 PLAY "c"', "128k")])
def test_only_the_machine_that_is_needed_is_built(monkeypatch, listing, model):
    built, allocate = set(), storage.allocate
    monkeypatch.setattr(storage, "allocate", lambda core: built.add(core) or allocate(core))
    Spectrum.open(tape(listing))
    assert built == {CORES[MODELS[model]]}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"loader": "usr1"}, "unknown loader"), ({"loader": "usr0"}, "USR 0 mode needs a model with 128 BASIC")],
)
def test_a_loader_that_cannot_be_is_refused_and_harms_nothing(options, cause):
    zx = Spectrum("48k")
    zx.type("PRINT 77\n")
    with pytest.raises(Error, match=cause):
        zx.load(tape("10 STOP"), **options)
    assert "77" in zx.screen.text


def test_a_tape_still_winds_back_in_a_snapshot(tmp_path):
    Spectrum.open(field("wind-back.tap")).save(tmp_path / "a.szx")
    zx = Spectrum()
    zx.load(tmp_path / "a.szx")
    assert "back at one" in shown(zx)


def test_a_block_with_no_header_is_wound_back_to():
    # LD IX,50000; LD DE,1; LD A,flag; SCF; JP LD-BYTES
    fetch = bytes.fromhex("dd2150c3 110100 3e00 37 c35605")
    listing = """10 LOAD ""CODE : FOR f=2 TO 1 STEP -1: POKE 40008,f: POKE 50000,0
20 RANDOMIZE USR 40000: IF NOT PEEK 50000 THEN GO TO 20
30 PRINT PEEK 50000: NEXT f"""
    levels = samples.block(1, b"\x6f"), samples.block(2, b"\xde")
    text = shown(Spectrum.open(samples.tap(*blocks(listing), *code(b"f", 40000, fetch), *levels)))
    assert "222\n111" in text


def test_load_with_no_name_is_taken_to_want_another_tape():
    zx = Spectrum.open(tape('10 POKE 50000,PEEK 50000+1: LOAD ""'))
    zx.run(frames=300)
    assert zx.memory[50000] == 1


@pytest.mark.parametrize(
    ("name", "how", "text"),
    [
        ("needs-128k.bas", "128K, Tape Loader", "tune over"),
        ("no-autostart.tap", "then RUN", "THE GAME"),
        ("usr0.tap", "128K, USR 0 mode", "bank 1 holds 11"),
        ("code-first.tap", 'LOAD "" CODE', "code started"),
        ("wind-back.tap", "", "back at one"),
    ],
)
def test_a_plain_run_starts_it_and_says_how(capsys, name, how, text):
    assert main(["run", str(field(name))]) == 0
    said = capsys.readouterr()
    assert text in said.out and how in said.err
    assert len(said.err.splitlines()) == bool(how)


def test_auto_says_what_it_chose(capsys):
    main(["run", str(field("needs-128k.bas")), "--auto"])
    assert support.complaints(capsys) == ["rubberkey: chose 128K, Tape Loader: its BASIC uses PLAY"]


@pytest.mark.parametrize(
    ("listing", "options", "how"),
    [
        ("OUT 48955,64: OUT 65339,1", {}, "48K with ULAplus"),
        ("OUT 48955,64: OUT 65339,1", {"ulaplus": False}, "48K"),
        ("OUT 48955,64: OUT 65339,1: OUT 49149,1", {}, "128K with ULAplus"),
        ("OUT 49149,1", {"model": "48k"}, "48K with a Melodik"),
        ("OUT 65533,254: OUT 65533,8: OUT 49149,1", {}, "128K with TurboSound"),
        ("PRINT IN 64479,IN 65503", {}, "48K with a Kempston mouse"),
        ("PRINT IN 64479,IN 65503: OUT 49149,1", {}, "128K with a Kempston mouse"),
        ("POKE 40000,62: POKE 40001,251: POKE 40002,219: POKE 40003,223", {}, "48K with a Kempston mouse"),
        ("FOR n=240 TO 255: LET a=IN (256*n+223): NEXT n", {}, "48K"),
        ("IF PEEK 14446<>255 THEN NEW\n20 OUT 49149,1", {}, "48K with a Melodik"),
    ],
)
def test_add_ons_are_fitted_for_a_program_that_writes_to_them(listing, options, how):
    zx = Spectrum.open(tape(f'10 PRINT "HI": {listing}'), **options)
    assert zx.choice.startswith(f"{how}, ")


def test_a_snapshot_gets_the_add_on_that_its_format_left_out(tmp_path):
    zx = Spectrum()
    zx.load(b"10 OUT 65533,0: OUT 49149,77: PRINT IN 65533")
    zx.save(tmp_path / "a.sna")
    assert "77" in shown(Spectrum.open(tmp_path / "a.sna")).split()


def test_a_cartridge_starts_and_does_not_outlast_the_next_tape():
    zx = Spectrum.open(field("cartridge.rom.gz"))
    zx.run(frames=10)
    assert tuple(zx.screen.pixels[120, 160]) == (0, 215, 0)
    zx.load(tape('10 PRINT "HI"'))
    assert "HI" in shown(zx)


def test_a_keyboard_scan_does_not_start_the_tape():
    # LD BC,0xFEFE; again: IN E,(C); RLC B; JR C,again; JR to the start
    scan = bytes.fromhex("01fefe ed58 cb00 38fa 18f5")
    loader = blocks('10 LOAD ""CODE : RANDOMIZE USR 40000')
    zx = Spectrum()
    zx.load(samples.tap(*loader, *code(b"scan", 40000, scan), samples.block(0xFF, b"level 2")))
    zx.run(frames=500)
    assert (zx.tape.position, zx.tape.playing) == (4, False)

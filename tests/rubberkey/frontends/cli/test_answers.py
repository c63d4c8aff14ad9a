"""With no option set, an answer is right or the status is not 0."""

import json
import shlex
import shutil

import numpy as np
import pytest
from PIL import Image

import rubberkey
from rubberkey import Error, Spectrum, Timeout
from rubberkey.frontends.cli import main
from rubberkey.machine import options
from rubberkey_media.snapshot import szx
from rubberkey_ula.models import MODELS
from tests.family import booted, need_rom
from tests.media import samples
from tests.rubberkey.frontends.batch.helpers import blocks
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/answers"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line among the cases, and gives its status, output and lines of complaint."""
    monkeypatch.chdir(shutil.copytree(CASES, tmp_path / "cases"))

    def run(line, listing=None):
        if listing:
            (tmp_path / "cases/a.bas").write_text(listing)
        status = main(shlex.split(line))
        said = capsys.readouterr()
        return status, said.out, said.err

    return run


@pytest.fixture
def without_extra_roms(monkeypatch):
    import rubberkey_roms as roms

    genuine = roms.genuine

    def only_sinclairs(names):
        if names[0].startswith(("plus3", "tc20")):
            raise roms.RomError(f"{names[0]}: this ROM was not found; {roms.ROMS[names[0]].source}")
        return genuine(names)

    monkeypatch.setattr(roms, "genuine", only_sinclairs)
    assert not options.is_available(MODELS["plus2a"])
    return lambda: monkeypatch.setattr(roms, "genuine", genuine)


@pytest.mark.parametrize(
    ("line", "shown", "said"),
    [
        ("run own-loader.tzx", "ARRIVED", ""),
        ("run own-loader.tzx --timeout 200 --wait ARRIVED --text", "ARRIVED", ""),
        ("run play.bas", "tune over", "chose 128K"),
        ("run banks.tap", "BANKS WORK", "chose 128K"),
        ("run no-autostart.tap", "it ran", "then RUN"),
        ("run no-autostart.tap --frames 5 --type 'PRINT 6*7\\n' --text", "42", ""),
        ("run out-253.tap --auto --frames 50 --press 0 --frames 200 --text", "IN PLAY", "chose 48K"),
        ("run out-253.tap --frames 50 --press 0 --frames 200 --text", "IN PLAY", ""),
        ("run either.tap", "SMALL GAME", ""),
        ("run either.tap --auto", "LARGE GAME", "chose 128K"),
        ("run thinks.bas", "sum 500500", ""),
        ("run thinks.bas --text", "sum 500500", ""),
        ("run ready.bas --frames 0 --text", "Program: ready", ""),
        ("run fine.bas", "fine", ""),
        ("run error.bas --allow-crash", "before", ""),
        ("run error.bas --wait 'Number too big' --text", "before", ""),
        ("run error.bas --frames 50 --wait 'Number too big' --frames 5 --text", "before", ""),
        ("run --type 'PRINT 1\\nNEW\\n' --frames 100 --text", "1982 Sinclair", ""),
        ("run --model 128k --type 'RANDOMIZE USR 0\\n' --frames 200 --text", "1982 Sinclair", ""),
        ("run --frames 10 --text", "1982 Sinclair", ""),
        ("run saves.bas --wait 'Start tape' --press enter --wait '0 OK' --text", "0 OK", "--save"),
        (
            "run saves.bas --wait 'Start tape' --press enter --wait '0 OK' --save a.z80 --text",
            "0 OK",
            "--save",
        ),
        ("run saves.bas --wait 'Start tape' --press enter --wait '0 OK' --save a.tap --text", "0 OK", ""),
        ("run low-code.z80 --seed 1", "UNHARMED", "seed is not set"),
        ("run hello.ihx", "FIRST", ""),
        ("run hello.bin --address 0x8000", "FIRST", ""),
        ("run hello.bin --address 0x8000 --start 0x8005", "SECOND", ""),
    ],
)
def test_a_run_that_works(command, line, shown, said):
    status, out, err = command(line)
    assert (status, len(err.splitlines())) == (0, bool(said)), err
    assert shown in out and said in err


@pytest.mark.parametrize(
    ("listing", "steps", "shown"),
    [
        ("10 PRINT 1: STOP", "", "9 STOP"),
        ('10 PRINT 1\n20 IF INKEY$="" THEN GO TO 20', "", "1"),
        ('10 PRINT 1: LET n=0\n20 LET n=n+1: IF INKEY$="" THEN GO TO 20', "--timeout 300", "1"),
        ("10 PRINT 1\n20 GO TO 20", "", "1"),
        ("10 PRINT 1\n20 FOR i=1 TO 9: NEXT i: GO TO 20", "", "1"),
        ("10 PRINT 1: INPUT a", "", "1"),
        ("10 PRINT AT 0,0;INT (RND*9);AT 1,0;77: GO TO 10", "--timeout 300", "77"),
        ("10 PRINT 1\n20 BEEP .1,RND*9: GO TO 20", "--timeout 300", "1"),
        ("10 PRINT 1: PAUSE 400: PRINT 77", "", "77"),
        ("10 PRINT 1: BEEP 2,0: BEEP 2,1: BEEP 2,2: PRINT 77", "", "77"),
        ("10 PRINT 1: GO SUB 50: GO SUB 50: PRINT 77: STOP\n50 FOR i=1 TO 400: NEXT i: RETURN", "", "77"),
        ("10 PRINT 1\n20 IF PEEK 23673<2 THEN GO TO 20\n30 PRINT 77", "", "77"),
        ("10 PRINT 1\n20 GO TO 20", "--frames 9 --press caps+space --text", "BREAK"),
        ("10 OUT 65533,8: OUT 49149,15: PRINT 77", "", "77"),
        (f"10 PRINT 77: {(CASES / 'di-halt.bas').read_text()[3:]}", "--wait 77 --frames 50 --text", "77"),
    ],
)
def test_no_false_alarm(command, listing, steps, shown):
    status, out, err = command(f"run a.bas {steps}", listing)
    assert (status, err) == (0, "")
    assert shown in out


def test_a_loader_that_wipes_memory_has_not_reset(command, tmp_path):
    # DI; clear 0x4000 to 0x7FFF; put a mark on the screen; wait for ever.
    wipe = bytes.fromhex("f3 210040 110140 01ff3f 3600 edb0 3e38 320058 18fe")
    code = samples.header(3, b"c", len(wipe), 40000, 0), samples.block(0xFF, wipe)
    (tmp_path / "w.tap").write_bytes(samples.tap(*blocks('10 LOAD ""CODE : RANDOMIZE USR 40000'), *code))
    assert command("run ../w.tap")[::2] == (0, "")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("run error.bas", "6 Number too big, 10:2"),
        ("run error.bas --wait before --frames 9", "6 Number too big, 10:2"),
        ("profile error.bas", "6 Number too big, 10:2"),
        ("convert error.bas a.z80", "6 Number too big, 10:2"),
        ("run late-error.bas", "7 RETURN without GOSUB"),
        ("run reset.bas", "reset"),
        ("run reset.bas --frames 40", "reset"),
        ("run reset.bas --frames 200 --type 'PRINT 1\\n'", "reset"),
        ("run di-halt.bas", "HALT"),
        ("run bad-checksum.tap", "R Tape loading error"),
        ("run no-code.tap", "the tape has ended"),
        ("convert no-code.tap a.z80", "the tape has ended"),
        ("run --type 'PRINT 1+\\n'", "PRINT 1+"),
        ("run --type 'PRINT 1+\\nPRINT 2\\n'", "PRINT 1+"),
        ("run own-loader.tzx --load-timeout 1000", "--load-timeout"),
        ("run own-loader.tzx --load-timeout 1000 --wait ARRIVED", "--load-timeout"),
        ("convert own-loader.tzx a.z80 --load-timeout 1000", "--load-timeout"),
        ("run banks.tap --model 48k", "the 128K's memory"),
    ],
)
def test_a_failure_is_status_1_and_one_line(command, tmp_path, line, said):
    status, _, err = command(line)
    complaints = [each for each in err.splitlines() if "warning" not in each]
    assert status == 1 and len(complaints) == 1, err
    assert said in complaints[0]
    assert not (tmp_path / "cases/a.z80").exists()


@pytest.mark.parametrize(("name", "said"), [("reset.bas", "reset"), ("di-halt.bas", "HALT")])
def test_a_wait_that_fails_names_the_crash_and_the_outputs_are_written(command, tmp_path, name, said):
    status, _, err = command(f"run {name} --timeout 300 --wait never --png a.png")
    assert status == 1 and said in err.splitlines()[0]
    assert (tmp_path / "cases/a.png").exists()


def test_basic_that_computes_in_silence_has_not_settled(command):
    status, _, err = command("run thinks.bas --timeout 200")
    assert status == 1 and "still computing" in err


@pytest.mark.parametrize("model", MODELS)
def test_crashes_are_known_on_every_model(model):
    halts = "10 POKE 32000,243: POKE 32001,118: RANDOMIZE USR 32000"
    for listing, crash in (
        ("10 PRINT 1", None),
        ("10 PRINT 1: STOP", None),
        ("10 PRINT a", "2 Variable not found, 10:1"),
        ("10 RANDOMIZE USR 0", "reset"),
        (halts, "HALT"),
    ):
        zx = booted(model)
        zx.load(listing.encode())
        zx.settle()
        assert zx.crash is None if crash is None else crash in zx.crash, listing


def test_python_gets_the_same_answers():
    zx = Spectrum()
    zx.load(CASES / "own-loader.tzx")
    zx.wait_for(lambda zx: "ARRIVED" in zx.screen.text, timeout=100)
    zx.load(CASES / "banks.tap")
    zx.wait_for("BANKS WORK")
    assert zx.model == "128k" and zx.choice.startswith("128K")
    zx.load(CASES / "no-autostart.tap")
    zx.settle()
    assert (zx.model, zx.choice, zx.crash) == ("48k", None, None)
    assert "it ran" not in zx.screen.text
    zx.load(CASES / "own-loader.tzx", load_timeout=1000)
    with pytest.raises(Timeout, match="still loading") as failure:
        zx.settle()
    assert isinstance(failure.value, rubberkey.Error) and isinstance(failure.value, TimeoutError)


@pytest.mark.filterwarnings("ignore::rubberkey.MediaWarning")
def test_a_load_that_fails_raises_and_harms_nothing():
    zx = Spectrum()
    zx.type("PRINT 77\n")
    with pytest.raises(Error, match=r"bad-checksum\.tap.*R Tape loading error"):
        zx.load(CASES / "bad-checksum.tap")
    assert "77" in zx.screen.text


def test_a_golden_frame_tells_two_programs_apart(command):
    assert command("run b-jack --png x.png")[0] == 0
    assert len(np.unique(np.asarray(Image.open("x.png")).reshape(-1, 3), axis=0)) > 2
    assert command("run b-jack --expect x.png")[0] == 0
    assert command("run twenty-one --expect x.png")[0] == 1


def test_a_converted_tape_has_loaded(command):
    for tape, text in ("own-loader.tzx", "ARRIVED"), ("banks.tap", "BANKS WORK"):
        assert command(f"convert {tape} a.z80")[0] == 0
        assert text in command("run a.z80 --frames 0 --text")[1]


@pytest.mark.parametrize("how", ["run which-rom-48k.z80 --save a.szx", "convert which-rom-48k.z80 a.szx"])
def test_a_48k_snapshot_runs_on_a_128k_with_paging_locked(command, tmp_path, how):
    assert command(f"{how} --model 128k")[0] == 0
    saved = szx.read((tmp_path / "cases/a.szx").read_bytes())
    assert (saved.model, saved.port_7ffd) == ("128k", 0x30)


def test_a_named_add_on_holds_for_a_snapshot(command, tmp_path):
    command("run ready.bas --frames 5 --save a.szx")
    assert command("run a.szx --issue 2 --no-kempston --save b.szx")[0] == 0
    saved = szx.read((tmp_path / "cases/b.szx").read_bytes())
    assert (saved.issue, saved.kempston) == (2, False)


@pytest.mark.parametrize("option", ["--model 48k", "--ay melodik", "--issue 2"])
def test_what_a_snapshot_cannot_have_is_refused(command, option):
    status, _, err = command(f"run which-rom-128k.z80 {option}")
    assert status == 2 and "which-rom-128k.z80" in err and "128K" in err and err.count("\n") == 1


@pytest.mark.parametrize("name", ["which-rom-plus2a.z80", "timex.bas"])
def test_no_other_rom_stands_in(command, without_extra_roms, name):
    status, _, err = command(f"run {name}")
    assert status == 2 and "rubberkey roms" in err


def rows(folder):
    return [json.loads(line) for line in (folder / "cases/o/results.jsonl").read_text().splitlines()]


def test_batch_calls_no_crash_ok(command, tmp_path):
    command("batch reset.bas di-halt.bas late-error.bas fine.bas --out o --jobs 1")
    statuses = {row["path"]: row["status"] for row in rows(tmp_path)}
    assert statuses == {
        "reset.bas": "error",
        "di-halt.bas": "error",
        "late-error.bas": "error",
        "fine.bas": "ok",
    }


def test_the_number_that_the_plus_3s_loader_leaves_is_no_error(command):
    need_rom("plus3")
    assert command("run fine.bas --model plus3 --loader basic")[::2] == (0, "")
    assert command("run error.bas --model plus3 --loader basic")[0] == 1


def test_a_seed_holds_after_a_bare_randomize(command):
    first, second, again = (command(f"run dice.bas --seed {seed}")[1] for seed in (1, 2, 1))
    assert first == again != second


@pytest.mark.parametrize("speed", ["", "--real-time-load"])
def test_a_poke_is_made_again_before_what_overwrote_it_runs(command, tmp_path, speed):
    routine = bytes.fromhex("010300 c9")  # LD BC,3; RET
    code = samples.header(3, b"c", len(routine), 40000, 0), samples.block(0xFF, routine)
    (tmp_path / "g.tap").write_bytes(samples.tap(*blocks('10 LOAD ""CODE : PRINT "lives ";USR 40000'), *code))
    assert "lives 99" in command(f"run ../g.tap --poke 40001,99 --text {speed}")[1]


def test_a_need_that_shows_only_late_is_met_by_starting_again(command):
    # 14446 is spare in the 48K's ROM. The USR is a RET, and stands for a protected loader.
    listing = '10 RANDOMIZE USR 82: PAUSE 400: IF PEEK 14446=255 THEN RANDOMIZE USR 0\n20 PRINT "BIG"'
    status, out, err = command("run a.bas", listing)
    assert (status, "BIG" in out, err.count("\n")) == (0, True, 1)
    assert "chose 128K" in err

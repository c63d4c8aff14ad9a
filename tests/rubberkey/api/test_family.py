"""What works on a 48K works on every model, and what a file names is not dropped."""

import pickle
import random
import wave
import zlib
from dataclasses import replace

import pytest

import rubberkey
import rubberkey_roms as roms
from bench.peers import fuse
from rubberkey import Spectrum
from rubberkey.core.cores import CORES
from rubberkey.frontends.cli import main
from rubberkey_media import formats
from rubberkey_ula.models import MODELS
from tests.family import NEW_MODELS, bare, booted, idle_rom
from tests.media import samples
from tests.rig import FOREVER, everything, out, read_port, start, step
from tests.rubberkey.machine.test_snapshots import NOISY, assert_they_go_on_alike, reopened
from tests.support import FIELD_FILES, program, shared

EVERY_NEW_MODEL = pytest.mark.parametrize("model", NEW_MODELS)
ADD_ONS = [("48k", {"late": True, "ay": "melodik", "ulaplus": True}), ("128k", {"late": True})]


def test_three_cores_serve_the_nine_models():
    assert (len(CORES), len(set(CORES.values()))) == (9, 3)


@EVERY_NEW_MODEL
def test_the_original_b_jack_plays(model):
    zx, frames = booted(model), []
    for fast in True, False:
        zx.load(shared("b-jack/original.tap"), fast=fast)
        frames.append(zx._machine.ula.frame)
        assert zx.basic.line == 10
        zx.wait_for("D-DEAL"), zx.press("d"), zx.wait_for("S-STICK")
    assert frames[0] < 600 < 1200 < frames[1]  # a +3 looks for a disk, and a header may come as pulses


def test_a_tape_put_in_while_the_rom_waits_loads_at_once_whenever_that_is():
    zx = Spectrum()
    zx.type('LOAD ""\n')
    for _ in range(12):
        zx.run(frames=1)
        twin = zx.fork()
        twin.tape.insert(samples.tap(*samples.PUFFIN))
        twin.wait_for("PUFFIN", timeout=20)


@EVERY_NEW_MODEL
def test_typing_reports_variables_and_save(model, tmp_path):
    zx = booted(model)
    zx.type("10 LET a=6*7: PRINT a: PRINT b\nRUN\n")
    zx.wait_for(lambda zx: zx.basic.report)
    assert (str(zx.basic.report), zx.basic.variables) == ("2 Variable not found, 10:3", {"a": 42})
    zx.type('SAVE "t:": ' * (model == "plus3") + 'SAVE "x"\n')  # a +3 saves to disk unless it is told
    zx.run(frames=20), zx.press("enter"), zx.run(frames=100)
    zx.save(tmp_path / "x.tap")
    twin = Spectrum()
    twin.load(tmp_path / "x.tap")
    assert twin.basic.listing == zx.basic.listing == "10 LET a=6*7: PRINT a: PRINT b\n"


@pytest.mark.parametrize(
    ("model", "command"),
    [
        ("plus2", 'PLAY "z"'),
        ("plus3", 'PLAY "z"'),
        ("plus3", 'LOAD "q:x"'),
        ("plus3", 'LOAD "m:x"'),
        ("plus3", 'MOVE "m:a" TO "+z"'),
        ("plus2a", 'FORMAT "a:"'),
    ],
)
def test_a_report_reads_as_the_rom_prints_it(model, command):
    zx = booted(model)
    zx.type(f"{command}\n")
    zx.run(frames=50)
    assert str(zx.basic.report) == zx.screen.text.splitlines()[-1]


@EVERY_NEW_MODEL
def test_the_debugger_stops_at_a_line_and_steps_back(model):
    zx = booted(model)
    zx.load(b"10 LET a=1\n20 LET a=2\n30 LET a=3")
    zx.keep_history()
    zx.break_at_line(30)
    assert zx.run(frames=50).reason == "breakpoint"
    assert zx.basic.variables == {"a": 2}
    before = everything(zx)
    zx.step(), zx.step_back()
    assert everything(zx) == before


@pytest.mark.parametrize(("model", "options"), [*((model, {}) for model in NEW_MODELS), *ADD_ONS])
def test_copies_and_szx_go_on_exactly(model, options, tmp_path):
    zx, rng = bare(model, options=options), random.Random(model)
    for port, value in (0x7FFD, 0x1C), (0x1FFD, 4), (0xFF, 0x82), (0xF4, 0x80), (0xBF3B, 64), (0xFF3B, 1):
        out(zx, port, value)
    start(zx, NOISY, at=0x7000, sp=0x7F00)
    for _ in range(3):
        zx.run(tstates=rng.randrange(200_000))
        for copy in zx.fork, lambda: pickle.loads(pickle.dumps(zx)), lambda: reopened(zx, tmp_path / "a.szx"):
            zx.wait_for(lambda _: True)  # a fork then shows its memory, as a loaded snapshot does
            twin = copy()
            assert twin.memory[:] == zx.memory[:]
            assert_they_go_on_alike(zx, twin, frames=2)


# In contended memory: reads, writes, internal cycles, and ports with and without the ULA's bit and page.
CONTENDED = "fb 13 34 09 cb f4 cb fc e5 e1 2c d3 fe ed 78 0c ed 78 0d db ff 3a 00 40 dd 23 18 e5"


@pytest.mark.parametrize("extension", [".szx", ".z80"])
@pytest.mark.parametrize(("model", "options"), [*((model, {}) for model in MODELS), *ADD_ONS])
@pytest.mark.filterwarnings("ignore::rubberkey.MediaWarning")
def test_fuse_opens_our_snapshots_and_keeps_in_step(model, options, extension, tmp_path):
    if options and extension == ".z80":
        options = options | {"late": False}
    with fuse.fuses_contention():
        zx = bare(model, options=options | {"kempston": False})
        if zx._machine.model.has_menu:
            out(zx, 0x7FFD, 0x17), out(zx, 0x1FFD if "plus3" in MODELS[model].roms[0] else 0xFFFF, 4)
        start(zx, CONTENDED, t=500, at=0x7000, sp=0x7F00, bc=0x40FE, hl=0xC000, i=0x40, im=1)
        zx.save(path := tmp_path / f"a{extension}")
        registers, _ = fuse.timed_run(program("fuse-sdl"), zx, path, 300, 10)
        assert registers == fuse.own_registers_after(zx, 300)


@pytest.mark.parametrize("model", ["16k", "plus2a", "plus3", "pentagon", "ts2068"])
def test_z80_holds_each_models_ports(model):
    ports = {"plus2a": {"port_1ffd": 5}, "plus3": {"port_1ffd": 4}, "ts2068": {"port_f4": 3, "port_ff": 0x86}}
    plain = samples.random_snapshot(1, "128k" if MODELS[model].is_paged else "48k")
    snapshot = replace(
        plain, model=model, frame_tstate=50_000, melodik=model == "16k", **ports.get(model, {})
    )
    for extension in ".z80", ".szx":
        assert formats.read(formats.write(snapshot, extension)[0]) == snapshot


@pytest.mark.parametrize(
    ("name", "e"), [("melodik", 0x55), ("cartridge", 0x42), ("ay-r15", 0xFF), ("ay-select-16", 0)]
)
def test_hardware_in_other_emulators_snapshots(name, e):
    zx = Spectrum()
    zx.load(FIELD_FILES / f"hardware/{name}.szx")
    zx.run(frames=2)
    assert zx.registers.de & 0xFF == e


@pytest.mark.parametrize(("name", "text"), [("ay-on-48k", "AY says 77"), ("other-machine", "plain program")])
def test_hardware_in_a_z80(name, text):
    zx = Spectrum()
    zx.load(FIELD_FILES / f"hardware/{name}.z80")
    zx.wait_for(text, timeout=100)


@pytest.mark.parametrize(("name", "what"), [("if1", "Interface 1"), ("beta", "Beta 128")])
def test_hardware_that_is_missing_gets_a_warning(name, what):
    with pytest.warns(rubberkey.MediaWarning, match=what):
        Spectrum().load(FIELD_FILES / f"hardware/{name}.szx")


def test_a_sound_log_that_would_overrun_is_refused():
    with pytest.raises(rubberkey.Error, match="damaged"):
        Spectrum().load(FIELD_FILES / "faults/full-log.szx")


def test_an_szx_carries_an_unusual_rom(tmp_path):
    image = roms.genuine(("48.rom",)).replace(b"1982", b"2026")
    twin = reopened(Spectrum(rom=image), tmp_path / "a.szx")
    twin.reset()
    assert "© 2026 Sinclair" in twin.screen.text
    theirs = formats.write(samples.random_snapshot(1, "48k"), ".szx")[0]
    twin.load(theirs + samples.chunk(b"ROM\0", b"\1\0\0\x40\0\0" + zlib.compress(b"\x42" * 0x4000)))
    assert set(twin.memory[:0x4000]) == {0x42}


def test_an_interface_2_cartridge_starts_and_stays_through_a_reset(tmp_path):
    (tmp_path / "a.rom").write_bytes(bytes.fromhex("3e 04 d3 fe" + FOREVER).ljust(0x4000, b"\0"))
    zx = Spectrum()
    zx.load(tmp_path / "a.rom")
    zx.run(frames=1)
    assert zx.border == 4
    zx.reset()
    assert reopened(zx, tmp_path / "a.szx").memory[:2] == b"\x3e\x04"
    zx.load("b-jack")
    zx.wait_for("D-DEAL")


def test_a_timex_cartridge_has_rom_and_ram(tmp_path):
    zx = Spectrum("ts2068", idle_rom("ts2068"))
    zx.load(bytes([0, 0, 0, 0, 0, 0, 2, 1, 3]) + b"\x11" * 0x2000 + b"\x33" * 0x2000)
    out(zx, 0xF4, 0xE1)
    start(zx, "32 00 a0 32 00 c0 32 01 e0", a=0x77)
    step(zx), step(zx), step(zx)
    for each in zx, zx.fork(), reopened(zx, tmp_path / "a.szx"):
        assert [each.memory[at] for at in (0, 0xA000, 0xC000, 0xE000, 0xE001)] == [
            255,
            0x11,
            0x77,
            0x33,
            0x77,
        ]
        assert read_port(each, 0xF4) == 0xE1


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.rom", bytes(100), "8,192 or 16,384 bytes"),
        ("a.dck", bytes([0, 2, 0, 0, 0, 0, 0, 0, 0, 1]), "cut short"),
        ("a.dck", bytes([255, 1, 0, 0, 0, 0, 0, 0, 0]), "home bank"),
        ("a.dck", bytes(9), "empty"),
    ],
)
def test_a_bad_cartridge_is_refused(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(rubberkey.Error, match=cause):
        Spectrum().load(tmp_path / name)


def test_a_recording_is_stereo_only_if_asked(tmp_path):
    for options, channels in ([], 1), (["--stereo", "acb"], 2):
        path = str(tmp_path / f"{channels}.wav")
        assert main(["run", "--model", "128k", *options, "--record", path, "--frames", "50"]) == 0
        with wave.open(path) as track:
            assert (track.getnchannels(), round(track.getnframes() / 44100, 2)) == (channels, 1)

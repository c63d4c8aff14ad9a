"""What we record plays to the same end here, in SkoolKit and in Fuse."""

import os
import subprocess
import warnings

import pytest
from skoolkit import rzxplay
from skoolkit.snapshot import Snapshot

import rubberkey_roms as roms
from rubberkey import Spectrum
from rubberkey.api.handle import engine_of
from rubberkey.capture.rzx import transcribe
from rubberkey.frontends.cli import main
from rubberkey_ula.models import MODELS
from tests.rubberkey.debug.assembly import assemble
from tests.support import program

NAMES = ("pc", "sp", "bc", "de", "hl", "ix", "iy", "af")
# Frames end after EI and LD A,I, with interrupts off, and twice in one pulse. All of it goes into a sum.
AWKWARD = """
        org $8000
main:   ld hl,handler
        ld ($feff),hl
        ld a,$fe
        ld i,a
        im 2
loop:   ei
        ld a,i
        jp pe,kept
        inc ix
kept:   xor a
        in a,($fe)
        call mix
        ld a,r
        call mix
        and 7
        jr nz,loop
        ei
        di
        ei
        ei
        jr loop
mix:    add a,e
        ld e,a
        add hl,de
        ld ($5800),hl
        ret
handler:
        ei
        nop
        inc bc
        ret
"""


def awkward(zx):
    zx.load(assemble(AWKWARD)[0], address=0x8000)
    zx.registers.pc, zx.registers.ix = 0x8000, 0
    for key in "qwertyuiop":
        zx.press(key, frames=35)
    assert zx.registers.ix  # P/V was lost at an interrupt


def loading(zx, fast=True):
    zx.load(b'10 LOAD ""', fast=fast)
    zx.tape.insert(b'10 PRINT "Name?": PAUSE 0: PRINT INKEY$;RND: BEEP .1,1: GO TO 10')
    zx.wait_for("Name?")
    zx.press("k")


def meddling(zx):
    zx.type("FOR i=0 TO 1e9: PRINT AT 0,0;i;PEEK 40000: NEXT i\n")
    for value in range(5):
        zx.run(tstates=50_001 * value)
        zx.memory[40000] = value
    state = zx.checkpoint()
    zx.run(frames=9)
    zx.nmi()
    zx.run(frames=1)
    zx.restore(state)
    zx.run(frames=9)


SESSIONS = {
    "awkward": ("48k", awkward),
    "a tape by trap": ("48k", loading),
    "a tape by its pulses": ("48k", lambda zx: loading(zx, fast=False)),
    "a tape on the 128K": ("128k", loading),
    "pokes and a restore": ("48k", meddling),
}


def state_of(zx):
    return {name: getattr(zx.registers, name) for name in NAMES}, zx.memory[0x4000:]


@pytest.fixture(scope="module", params=SESSIONS)
def recorded(request, tmp_path_factory):
    model, session = SESSIONS[request.param]
    zx, path = Spectrum(model), tmp_path_factory.mktemp("recorded") / "a.rzx"
    with warnings.catch_warnings(action="error"), zx.record(path):
        session(zx)
        zx.run(frames=3)
        zx.run(tstates=300)
        last = zx.fork()
        zx.run(tstates=30_000)
    unrecorded = Spectrum(model)
    session(unrecorded)
    unrecorded.run(frames=3)
    unrecorded.run(tstates=30_300)
    assert state_of(unrecorded) == state_of(zx)
    return zx, last, path


def replayed(path):
    zx = Spectrum()
    zx.load(path)
    zx.replay.finish()
    return zx


def test_it_plays_to_the_same_end(recorded):
    zx, _, path = recorded
    again = replayed(path)
    assert (state_of(again), again.frame_tstate) == (state_of(zx), zx.frame_tstate)


def test_skoolkit_plays_it_to_the_same_end(recorded):
    zx, _, path = recorded
    rzxplay.main(["--no-screen", "--quiet", str(path), str(path.with_suffix(".szx"))])
    theirs, (ours, ram) = Snapshot.get(str(path.with_suffix(".szx"))), state_of(zx)
    assert [getattr(theirs, name) for name in NAMES[2:7]] == [ours[name] for name in NAMES[2:7]]
    # It takes one more interrupt after the last frame, which pushes PC.
    pushed, their_ram = ours["sp"] - 2 - 0x4000, bytearray(theirs.ram())
    their_ram[pushed : pushed + 2] = ram[pushed : pushed + 2]
    assert their_ram == ram


def fuse(folder, stop, shown, *words):
    """Gives the value of `shown` at the breakpoint `stop`."""
    command = [program("fuse-sdl"), "--no-sound", "--speed", "20000", "--rate", "1000"]
    pages = roms.genuine(MODELS["48k"].roms) + roms.genuine(MODELS["128k"].roms)
    for number, option in enumerate(["--rom-48", "--rom-128-0", "--rom-128-1"]):
        (rom := folder / f"{number}.rom").write_bytes(pages[number * roms.PAGE :][: roms.PAGE])
        command += [option, rom]
    command += ["--debugger-command", f"break {stop}\ncommands 1\nprint {shown}\nexit 0\nend", *words]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "HOME": str(folder)}
    return int(subprocess.check_output(command, env=environment, timeout=60).split()[-1], 16)


def test_fuse_plays_it_to_the_same_end(recorded):
    _, last, path = recorded
    # At the end, as at any loss of step, it waits in a dialogue. So it is stopped a moment sooner.
    wanted = {f"z80:{name}": getattr(last.registers, name) for name in NAMES}
    wanted |= {f"[{address}]": last.memory[address] for address in (23672, 23673, 40000)}  # FRAMES, a poke
    condition = " && ".join(f"({name} == {value})" for name, value in wanted.items())
    r = fuse(path.parent, f"{last.registers.pc} if {condition}", "z80:r", "--playback", path)
    assert r & 0x7F == last.registers.r & 0x7F


def test_we_play_what_fuse_records_even_if_it_does_not_say_so(tmp_path):
    zx, path = Spectrum(), tmp_path / "a.rzx"
    awkward(zx)
    zx.run(tstates=5000)
    zx.save(tmp_path / "a.szx")
    stop = "time 300 if spectrum:frames >= 600"  # after two of its automatic snapshots
    total = fuse(tmp_path, stop, "z80:hl", "--record", path, tmp_path / "a.szx")
    for data in path.read_bytes(), path.read_bytes().replace(b"Fuse", b"Anon", 1):
        again = replayed(data)
        assert (again.registers.hl, again.frames) == (total, 600)


def test_going_back_cuts_the_mistake_out(tmp_path):
    zx = Spectrum()
    zx.keep_history()
    with zx.record(tmp_path / "a.rzx"):
        zx.type("PRINT 1")
        zx.run(frames=2)
        tstates = zx.tstates
        zx.type("99")
        while zx.tstates >= tstates - 1000:
            zx.step_back(2000)
        zx.release()
        zx.type("2\n")
        zx.run(frames=5)
    again = replayed(tmp_path / "a.rzx")
    assert (again.screen.text.split()[0], again.frames, state_of(again)) == ("12", zx.frames, state_of(zx))


def test_a_change_of_model_and_a_last_poke_are_kept_and_so_is_the_file_if_the_block_raises(tmp_path):
    Spectrum("128k").save(tmp_path / "other.z80")
    zx = Spectrum()
    with pytest.raises(KeyError), zx.record(tmp_path / "a.rzx"):
        zx.run(frames=3)
        zx.load(tmp_path / "other.z80")
        zx.press("enter")
        zx.memory[40000] = 7
        raise KeyError
    again = replayed(tmp_path / "a.rzx")
    assert (again.model, state_of(again)) == ("128k", state_of(zx))


def test_a_replay_can_be_recorded_and_carried_on(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--record", "a.rzx", "--type", "PRINT 6"]) == 0
    assert main(["run", "a.rzx", "--record", "b.rzx", "--finish", "--type", r"*7\n", "--frames", "9"]) == 0
    assert main(["run", "b.rzx"]) == 0
    assert capsys.readouterr().out.split()[0] == "42"


def test_a_recording_of_no_frames_is_its_snapshot(tmp_path):
    zx = Spectrum()
    with zx.record(tmp_path / "a.rzx"):
        pass
    assert state_of(replayed(tmp_path / "a.rzx")) == state_of(zx)


def test_the_trail_of_a_test_is_bounded_and_still_ends_where_the_machine_is():
    zx = Spectrum()
    for value in range(600):
        zx.memory[40000] = value % 256
        zx.run(frames=1)
    engine = engine_of(zx)
    data, notes = transcribe(engine.history.test_place, engine)
    again = replayed(data)
    assert (state_of(again), notes) == (state_of(zx), [])
    assert 250 <= again.replay.frames <= 502

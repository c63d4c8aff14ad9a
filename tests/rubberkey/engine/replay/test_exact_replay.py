"""A replay shows and sounds as the live run did, and leaves the player all that it had."""

import random
import shutil

import pytest

from rubberkey import Error, Spectrum
from rubberkey.frontends.cli import main
from tests.family import need_rom
from tests.rig import everything, rig
from tests.rubberkey.api.test_disks import need
from tests.rubberkey.engine.replay.making import CODE, READ_KEYS, embedded, external, inputs, rzx, snapshot
from tests.support import PROJECT, complaints

CASES = PROJECT / "tests/cases/keeping/recordings"
GREEN = 4


def test_a_read_of_7ffd_pages_in_a_replay_too(tmp_path):
    zx = Spectrum("128k")
    zx.load(CASES / "read-7ffd.tap")
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=100)
    again = Spectrum.open(tmp_path / "a.rzx")
    again.replay.finish()
    assert [(each._machine.ula.paging_128.latch, each.memory.banks[7][0]) for each in (zx, again)] == [
        (255, 42)
    ] * 2


@pytest.mark.parametrize("latched", [False, True])
def test_whether_or_not_another_emulator_latched_that_read(latched, tmp_path):
    zx = Spectrum("128k")
    zx.memory[CODE : CODE + 8] = bytes.fromhex("01fd7f ed78 c300c0")  # in a,(0x7ffd); jp 0xc000
    zx.memory.banks[1][:2] = bytes.fromhex(READ_KEYS)
    zx.registers.pc, zx.registers.iff1 = CODE, 0
    zx.save(tmp_path / "a.z80")
    again = Spectrum.open(
        rzx(embedded((tmp_path / "a.z80").read_bytes()), inputs((4, [1]), (1, [9] * latched)))
    )
    again.keep_history()  # so that it is watched
    again.replay.finish()
    assert (again.replay.frame, again.registers.pc) == (2, 0xC001 + latched)


def test_no_frame_of_a_wrong_reading_is_given_out():
    zx = Spectrum.open(CASES / "two-readings.rzx")
    borders = [zx.run(frames=1) and zx.border for _ in range(zx.replay.frames)]
    assert (set(borders), zx.replay.finished) == ({GREEN}, True)


def test_nor_if_two_doubts_show_long_afterwards_and_a_poke_and_the_history_outlast_them():
    # The port is read only if the first interrupt cleared P/V and the second, after EI, was held back.
    code = f"ed57 ea0280 3e04 d3fe fb 00 f3 01d007 0b 78 b1 20fb {READ_KEYS} 18fe"
    start = embedded(snapshot(code, "c9", iff1=True, iff2=True))
    zx = Spectrum.open(rzx(start, inputs((2, []), (5, []), (3, []), *[(4, [])] * 2000, (1, [1]))))
    zx.memory[40000] = 7
    zx.keep_history()
    zx.run(tstates=200)
    assert zx.border == GREEN
    zx.replay.finish()
    assert (zx.replay.frame, zx.memory[40000], zx.last_write(0xEFFF) is not None) == (2004, 7, True)


def test_flash_and_the_ay_keep_their_phases_across_a_restore(tmp_path):
    zx = Spectrum("128k")
    zx.load(b'10 PRINT FLASH 1;"hello": PLAY "M35W4X500UN9cdefgab": GO TO 10')
    zx.run(frames=20)
    earlier, live = zx.checkpoint(), []
    with zx.record(tmp_path / "a.rzx"):
        for _ in range(2):
            zx.restore(earlier)
            live += [zx.run(frames=1) and everything(zx) for _ in range(21)]
    again = Spectrum.open(tmp_path / "a.rzx")
    assert [again.run(frames=1) and everything(again) == frame for frame in live] == [True] * 42
    assert (again.frames, zx.sound.any()) == (42, True)


def test_a_frame_ends_before_the_interrupt_with_which_a_recording_ends(tmp_path):
    zx = rig("18fe", iff1=1, im=1)
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=1)
        at_frames_end = everything(zx)
        zx.run(tstates=zx.frame_tstate + 1)
    again = Spectrum.open(tmp_path / "a.rzx")
    again.run(frames=1)
    assert everything(again) == at_frames_end
    again.replay.finish()
    assert (again.registers.pc, everything(again)) == (0x38, everything(zx))


def taken_over(path, frames):
    zx = Spectrum.open(path)
    zx.run(frames=frames)
    assert not zx.replay.finished
    zx.replay.stop()
    return zx


def test_taking_over_finds_the_disk(tmp_path):
    need("trdos.rom", packaged=False)
    zx = Spectrum.open(CASES / "far-80.trd.gz")
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=100)
    later = taken_over(tmp_path / "a.rzx", 90)
    later.press("a")
    later.wait_for("got 42")


def test_and_what_was_written_to_it(tmp_path):
    need_rom("plus3")
    zx = Spectrum.open(CASES / "score.dsk.gz")
    zx.wait_for("Score 0")
    began = zx.frames
    with zx.record(tmp_path / "a.rzx"):
        zx.press("s")
        zx.wait_for("Score 1")
        zx.memory[50000] = 1
        zx.run(frames=20)
    taken_over(tmp_path / "a.rzx", zx.frames - began - 5).disk.save(tmp_path / "a.dsk")
    Spectrum.open(tmp_path / "a.dsk").wait_for("Score 1")


def test_taking_over_finds_the_tape_which_is_stored_only_once(tmp_path):
    zx, digits = Spectrum(), random.Random(1).randbytes(15_000).hex()
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=2)
        zx.tape.insert(f'10 PRINT "found"\n20 REM {digits}'.encode())
        for value in range(20):
            zx.run(frames=1)
            zx.memory[60000] = value
        zx.run(frames=9)
    assert (tmp_path / "a.rzx").stat().st_size < 10 * 15_000
    later = taken_over(tmp_path / "a.rzx", 25)
    later.type('LOAD ""\n')
    later.wait_for("found")


def test_a_snapshot_with_no_name_is_asked_for_by_the_recordings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES / "nameless.rzx", tmp_path)
    assert main(["info", "nameless.rzx"]) == 0
    assert "It needs the snapshot nameless.z80 beside it" in capsys.readouterr().out
    assert main(["run", "nameless.rzx"]) == 2
    assert ["put nameless.z80 beside it" in line for line in complaints(capsys)] == [True]
    (tmp_path / "nameless.z80").write_bytes(snapshot("18fe"))
    assert main(["run", "nameless.rzx"]) == 0
    with pytest.raises(Error, match="neither holds nor names its snapshot at frame 1"):
        Spectrum.open(rzx(embedded(snapshot("")), inputs((1, [])), external(b""), inputs((1, []))))

import json
import pickle
import random

import pytest

from rubberkey import Error, MediaWarning, Spectrum
from rubberkey.frontends.cli import main
from tests.rubberkey.engine.replay.making import (
    CODE,
    HANDLER,
    READ_KEYS,
    REPEAT,
    STORING,
    block,
    embedded,
    external,
    inputs,
    rzx,
    snapshot,
)
from tests.support import complaints

STORED = 0xA000
ONE_TO_THREE = inputs((5, [1]), (8, [2, 3]))
SPIN = embedded(snapshot("18fe"))  # one fetch in 12 T-states, so 5,824 in a frame


def loaded(source):
    zx = Spectrum()
    zx.load(source)
    return zx


def played(*blocks, **options):
    zx = loaded(rzx(*blocks, **options))
    assert zx.replay.finish() is None
    assert (zx.replay.finished, zx.replay.frame) == (True, zx.replay.frames)
    return zx


@pytest.mark.parametrize("flags", [0, 2], ids=["plain", "packed"])
def test_repeated_short_and_empty_frames(flags):
    frames = (5, [1]), (8, [2, 3]), (8, REPEAT), (0, []), (1, [4]), (3, []), (0, REPEAT)
    zx = played(embedded(snapshot(STORING)), inputs(*frames, flags=flags), block(0x21, b"signed"))
    assert (zx.memory[STORED : STORED + 7], zx.replay.frames) == (bytes([1, 2, 3, 2, 3, 4, 0]), 7)


def test_a_long_recording_repeats_reads_from_one_part_in_the_next():
    rng, frames = random.Random(1), [(1, [])]
    for _ in range(12):
        reads = rng.randbytes(rng.randrange(4000, 16000))
        frames += [(3 * len(reads), reads), *[(3 * len(reads), REPEAT)] * 2]
    frames += [(3, [7]), *[(3, REPEAT)] * 70_000]
    adding = f"00 {READ_KEYS} 80 18fb"  # add a,b, which leaves the last read in A
    assert played(embedded(snapshot(adding)), inputs(*frames)).registers.a == 7


def test_fetches_are_counted_as_r_counts_and_the_interrupt_comes_at_the_frames_end():
    code = "fb cb00 dd23 ddcb0006 76"  # ei; rlc b; inc ix; rlc (ix+0); halt
    zx = played(embedded(snapshot(code, ix=STORED)), inputs((1 + 2 + 2 + 2 + 10, []), (3, [])))
    assert (zx.registers.pc, zx.registers.r) == (HANDLER + 3, 17 + 1 + 3)
    assert zx.memory[zx.registers.sp : zx.registers.sp + 2] == (CODE + 10).to_bytes(2, "little")


# The handler reads a port, so the next frame's reads show whether the interrupt was taken.
@pytest.mark.parametrize("creator", [b"Another", b"Fuse"])
@pytest.mark.parametrize("fetches", [1, 20], ids=["short", "long"])
@pytest.mark.parametrize("taken", [False, True])
def test_whichever_way_ei_at_a_frames_end_was_meant(fetches, taken, creator):
    frames = inputs((1, []), (fetches, [9] * taken))
    zx = played(embedded(snapshot("fb", READ_KEYS)), frames, creator=creator)
    assert zx.registers.pc == (HANDLER + 1 if taken else CODE + 1) + fetches


@pytest.mark.parametrize("creator", [b"Another", b"Fuse"])
@pytest.mark.parametrize("cleared", [False, True])
def test_whichever_way_ld_a_i_at_a_frames_end_was_meant_even_if_it_shows_much_later(cleared, creator):
    handler = f"0664 10fe e8 {READ_KEYS}"  # ld b,100; djnz $; ret pe; in
    frames = inputs((4, []), *[(1, [])] * 102, (1, [9] * cleared))
    zx = played(embedded(snapshot("fb 00 ed57", handler)), frames, creator=creator)
    assert zx.registers.pc == (HANDLER + 7 if cleared else CODE + 5)


def test_later_snapshots_replace_the_machine_and_time_goes_on():
    second, last = embedded(snapshot(STORING, bc=2)), embedded(snapshot("", bc=3))
    zx = loaded(rzx(SPIN, inputs(*[(5824, [])] * 10), second, ONE_TO_THREE))
    zx.replay.finish()
    assert (zx.registers.bc, zx.memory[STORED : STORED + 3], zx.frames) == (2, b"\1\2\3", 10)
    assert played(SPIN, inputs((9, [])), last).registers.bc == 3


@pytest.mark.parametrize(("reads", "pc"), [(0, CODE + 2), (1, HANDLER + 3)])
def test_whether_or_not_an_interrupt_follows_a_later_snapshot(reads, pc):
    later = embedded(snapshot("", READ_KEYS, iff1=True, iff2=True))
    assert played(SPIN, inputs((9, [])), later, inputs((2, [9] * reads))).registers.pc == pc


def test_a_later_snapshot_that_would_lose_step_is_passed_over():
    zx = played(embedded(snapshot(STORING)), ONE_TO_THREE, SPIN, inputs((4, [4])))
    assert zx.memory[STORED : STORED + 4] == b"\1\2\3\4"


@pytest.mark.parametrize(
    ("start", "name"), [(external(b"C:\\GAMES\\START.Z80"), "start.z80"), (b"", "game.z80")]
)
def test_a_snapshot_outside_is_found_beside_the_recording(start, name, tmp_path):
    (tmp_path / "game.rzx").write_bytes(rzx(start, ONE_TO_THREE))
    with pytest.raises(Error, match=rf"game.rzx: .* needs a snapshot .* put (?i:{name}) beside it"):
        loaded(tmp_path / "game.rzx")
    (tmp_path / name).write_bytes(snapshot(STORING))
    zx = loaded(tmp_path / "game.rzx")
    zx.replay.finish()
    assert zx.memory[STORED : STORED + 3] == b"\1\2\3"


def test_hardware_that_the_snapshot_names_is_only_a_warning():
    start = bytearray(snapshot(STORING))
    start[34] = 1  # a 48K with Interface 1
    with pytest.warns(MediaWarning, match="Interface 1"):
        assert played(embedded(bytes(start)), ONE_TO_THREE).memory[STORED + 2] == 3


@pytest.mark.parametrize("fetches", [4000, 5824, 6400], ids=["early", "exact", "late"])
def test_each_frame_takes_one_of_the_machines_whatever_its_length(fetches):
    zx = loaded(rzx(SPIN, inputs(*[(fetches, [])] * 200)))
    clocks = [zx.run(tstates=9000) and zx.tstates for _ in range(200)]
    assert clocks == sorted(clocks)
    zx.replay.finish()
    assert zx.frames in (199, 200)


@pytest.mark.parametrize(
    ("reads", "cause"), [([2], "more than the 1 port read"), ([2, 3, 4], "2 of the 3 port reads")]
)
def test_lost_step_names_the_frame_and_the_cause(reads, cause, tmp_path, capsys):
    path = tmp_path / "lost.rzx"
    path.write_bytes(rzx(embedded(snapshot(STORING)), inputs((5, [1]), (8, reads), (4, [5]))))
    zx = loaded(path)
    with pytest.raises(
        Error, match=f"lost.rzx: lost step at frame 1 of 3: the program made {cause} recorded"
    ):
        zx.run(frames=5)
    assert (zx.replay.finished, zx.replay.frame, zx.run(frames=1).reason) == (True, 1, "frames")
    assert main(["run", str(path)]) == 1
    assert [cause in line for line in complaints(capsys)] == [True]


def test_a_poke_that_loses_step_is_blamed_and_not_undone():
    zx = loaded(rzx(embedded(snapshot(STORING)), ONE_TO_THREE))
    zx.memory[CODE + 3 : CODE + 5] = bytes(2)
    with pytest.raises(Error, match=r"frame 0 of 2: .* the machine was changed"):
        zx.replay.finish()


def test_taking_over_gives_the_keys_back():
    zx = loaded(rzx(embedded(snapshot(f"af {READ_KEYS} 47 18fa")), inputs(*[(8000, [0xAA] * 2000)] * 9)))
    zx.hold("a")
    zx.run(frames=2)
    assert zx.registers.b == 0xAA
    zx.replay.stop()
    zx.run(frames=1)
    assert (zx.registers.b, zx.replay.finished, zx.replay.frame) == (0xBE, True, 2)
    zx.reset()
    assert zx.replay.frames == 0
    with pytest.raises(Error, match="no recording"):
        zx.replay.finish()


def test_copies_go_on_with_the_replay():
    zx = loaded(rzx(embedded(snapshot(STORING)), ONE_TO_THREE))
    zx.run(tstates=50)
    state, copies = zx.checkpoint(), [zx.fork(), pickle.loads(pickle.dumps(zx))]
    zx.reset()
    zx.restore(state)
    for each in zx, *copies:
        each.replay.finish()
        assert each.memory[STORED : STORED + 3] == b"\1\2\3"


def test_breakpoints_profiles_and_going_back_work_inside_a_replay():
    frames = [(1, []), *((4000, [number] * 1000) for number in range(1, 9))]
    zx = loaded(rzx(embedded(snapshot(STORING)), inputs(*frames)))
    zx.keep_history()
    with zx.profile() as profile, zx.break_at(CODE + 5, "a == 6"):
        assert zx.replay.finish().reason == "breakpoint"
    assert (zx.replay.frame, profile.by_address[CODE + 3].hits) == (6, 5001)
    zx.step_back(5)
    assert (zx.replay.frame, zx.registers.pc, zx.registers.hl) == (5, CODE + 3, STORED + 4999)
    assert zx.last_write(STORED + 2500).value == 3
    zx.replay.finish()
    assert zx.memory[STORED : STORED + 8000] == b"".join(bytes([number]) * 1000 for number in range(1, 9))


WHOLE = rzx(embedded(snapshot(STORING)), ONE_TO_THREE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (WHOLE[:-3], "cut short"),
        (WHOLE[:-2] + b"xx", "damaged"),
        (rzx(SPIN, block(0x80, (9).to_bytes(13, "little") + bytes(8))), "cut short at frame 2"),
        (rzx(SPIN, block(0x80, (1 << 31).to_bytes(13, "little"))), "more than 20,000,000 frames"),
        (rzx(SPIN, b"\x80\1\0\0\0"), "has no length"),
        (rzx(SPIN), "holds no input"),
        (rzx(SPIN, inputs((1, []), flags=1)), "encrypted"),
        (rzx(embedded(b"what", b"sp"), ONE_TO_THREE), "a .sp snapshot"),
        (b"RZX!\2\0\0\0\0\0", "version 2.0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_gets_one_line_and_leaves_the_machine_alone(data, cause):
    zx = Spectrum()
    with pytest.raises(Error, match=rf"\A<bytes>: .*{cause}.*\Z"):
        zx.load(data)
    assert "Sinclair" in zx.screen.text


def test_any_damage_is_refused_or_played_safely():
    rng, whole, refused = random.Random(2), rzx(embedded(snapshot(STORING)), inputs((5, [1]), flags=0)), 0
    for _ in range(150):
        data = bytearray(whole)
        data[-rng.randrange(1, 24)] = rng.randrange(256)
        try:
            loaded(bytes(data)).replay.finish()
        except Error:
            refused += 1
    assert 20 < refused < 150


def test_the_commands_take_a_recording(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    to_screen = STORING.replace("00a0", "0040")
    frames = inputs((1, []), *[(4000, [0x55] * 1000)] * 6)
    (tmp_path / "a.rzx").write_bytes(rzx(embedded(snapshot(to_screen)), frames))
    assert main(["info", "a.rzx"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "a.rzx: .rzx recording of a 48K, 7 frames, 0:00",
        "Made by Another 1.2, with 1 snapshot",
    ]
    assert main(["info", "a.rzx", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["frames"] == 7
    assert main(["run", "a.rzx", "--frames", "2", "--scr", "early.scr", "--finish", "--scr", "end.scr"]) == 0
    assert main(["convert", "a.rzx", "converted.scr"]) == 0
    counts = [(tmp_path / f"{name}.scr").read_bytes().count(0x55) for name in ("early", "end", "converted")]
    assert counts == [2000, 6000, 6000]
    assert main(["convert", "a.rzx", "a.tap"]) == 2


def test_a_listing_is_covered_inside_its_recording(tmp_path):
    (tmp_path / "a.bas").write_text('10 PAUSE 0\n20 IF INKEY$="y" THEN GO TO 40\n30 STOP\n40 PRINT 1')
    zx = loaded(tmp_path / "a.bas")
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=3)
        zx.press("y")
    zx.load(tmp_path / "a.bas")
    coverage = zx.coverage()
    zx.load(tmp_path / "a.rzx")
    zx.replay.finish()
    assert [[lines[row] for row in (2, 3, 4)] for lines in coverage.counts.values()] == [[1, 0, 1]]
    with pytest.raises(Error, match="is an input"), zx.record(tmp_path / "a.rzx"):
        pass

import pytest

from rubberkey import Spectrum
from rubberkey.frontends.cli import main
from tests.support import PROJECT

CASES = PROJECT / "tests/cases/answers"
SLOW = [str(CASES / "slow-frame.bin"), "--address", "0x8000", "--frames", "50"]


def work_of(code, frames=20):
    """In mode 2, with EI and RET for a handler."""
    zx = Spectrum()
    zx.load(bytes.fromhex(code), address=0x8000)
    zx.load(bytes.fromhex("0191 fbc9"), address=0x90FF)
    zx.registers.i, zx.registers.im, zx.registers.pc = 0x90, 2, 0x8000
    with zx.profile() as profile:
        zx.run(frames=frames)
    return profile.work


@pytest.mark.parametrize("rounds", [100, 2685, 3500, 9000])
def test_work_is_one_piece_across_frames(rounds):
    # EI; HALT; LD BC,rounds; DEC BC; LD A,B; OR C; JR NZ; JR to the HALT
    work = work_of(f"fb 76 01{rounds.to_bytes(2, 'little').hex()} 0b78b120fb 18f5")
    alone = 10 + 26 * rounds - 5 + 12 + 4
    assert {piece.tstates for piece in work[:-1]} == {alone + (19 + 14) * (1 + (alone + 33) // 69_888)}


def test_all_before_the_first_halt_is_left_out():
    work = work_of("fb 010030 0b78b120fb 76 18fd")
    assert {piece.tstates for piece in work} == {19 + 14 + 12 + 4}


def test_a_program_that_stops_halting_is_over_any_budget():
    assert work_of("fb 76 18fe")[-1].tstates > 18 * 69_888


@pytest.mark.parametrize(("budget", "status"), [("70000", 1), ("95000", 0)])
def test_a_budget_can_fail_past_a_frame(capsys, tmp_path, budget, status):
    assert main(["profile", *SLOW, "--budget", budget, "--plot", f"{tmp_path}/a.svg"]) == status
    assert ("took 92," in capsys.readouterr().err) == status
    assert ((tmp_path / "a.svg").read_text().count("#d03030") > 40) == status


def test_loading_does_not_count():
    steps = "--timeout", "9000", "--wait", "ARRIVED", "--frames", "50"
    assert main(["profile", str(CASES / "own-loader.tzx"), *steps, "--budget", "50000"]) == 0


def test_loading_after_a_halt_does_not_count():
    zx = Spectrum()
    zx.load(b'10 PAUSE 2: LOAD "" CODE 40000: PAUSE 0', fast=False)
    zx.tape.insert(CASES / "own-font.tap")
    with zx.profile() as profile:
        zx.run(frames=1500)
    assert len(profile.work) > 100 and max(piece.tstates for piece in profile.work) < 5000


@pytest.mark.parametrize("listing", ["10 GO TO 10", "10 PRINT 1"])
def test_a_program_that_never_halts_fails(capsys, tmp_path, listing):
    (tmp_path / "a.bas").write_text(listing)
    assert main(["profile", f"{tmp_path}/a.bas", "--frames", "20", "--budget", "9000000"]) == 1
    assert "never halts" in capsys.readouterr().err

"""`--model z80`, and sweeps from the shell."""

import io
import json
import sys
from xml.etree import ElementTree

import pytest

from rubberkey.frontends.cli import main

MULTIPLY = "16 00 6a 06 08 29 30 01 19 10 fa c9"  # 311 T-states, and 6 for each bit of H
RAW = "mul.bin --address 0x100 --labels mul.sym --model z80"


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mul.bin").write_bytes(bytes.fromhex(MULTIPLY))
    (tmp_path / "mul.sym").write_text("mul EQU 0100H\n")
    (tmp_path / "halt.ihx").write_text(":030000003E057644\n:00000001FF\n")

    def run(line, typed=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        return main(line.split()), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "tstates"),
    [(RAW, 311), (f"{RAW} --start mul+11", 10), (f"{RAW} --poke 260,1", 59), ("halt.ihx --model z80", 11)],
)
def test_run_ends_at_a_return_or_a_halt(shell, line, tstates):
    assert shell(f"run {line}")[:2] == (0, f"{tstates} T-states\n")


def test_a_run_that_does_not_end_fails(shell):
    status, _, errors = shell(f"run {RAW} --poke 0x100,0x18 --poke 0x101,0xFE --timeout 1")
    assert status == 1 and "PC is $0100 (mul)" in errors


def test_profile_and_debug(shell):
    assert shell(f"profile {RAW}")[1].splitlines()[1].split() == ["311", "100.0%", "1", "mul"]
    status, out, errors = shell(f"debug {RAW}", "call mul h=0..3\nb mul+9\nc\nback\ndelete\nc\nscreen\n")
    assert (
        "most 323 T-states, with h=3" in out and "mul+9; T-state 41" in out and "T-state 315; halted" in out
    )
    assert status == 2 and "line 7: that command needs a Spectrum" in errors


def test_a_sweep_and_its_plot(shell, tmp_path):
    status, out, _ = shell(f"call {RAW} mul h=0..255 e=0..255 --plot spread.svg")
    assert (status, out) == (0, "65,536 inputs: least 311, mean 335.00, most 359 T-states, with h=255 e=0\n")
    tips = [each.text for each in ElementTree.parse(tmp_path / "spread.svg").iterfind(".//{*}title")]
    assert (len(tips), tips[4]) == (9, f"335 T-states: {70 * 256:,}")


def test_a_sweep_of_the_frame_as_json(shell):
    found = json.loads(shell("call mul.bin --address 0x6000 0x6000 --frame-tstate 0..15000 --json")[1])
    assert (found["inputs"], found["min"], found["best"]) == (15001, 311, {"frame_tstate": 0})
    assert found["max"] > 311 and found["worst"]["frame_tstate"] > 14000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"call {RAW} mul h=9..1", "is empty"),
        (f"call {RAW} mul h=0..", "not a range"),
        (f"call {RAW} mul h=0..256", "register h"),
        (f"call {RAW} mul h=0..top", "no label 'top'"),
        (f"call {RAW} mul hl=0..65535 de=0..65535", "4,294,967,296 inputs"),
        (f"call {RAW} mul h=1 --plot a.svg", "give a range"),
        (f"call {RAW} mul h=1..2 --plot a.tap", ".svg"),
        (f"run {RAW} --text", "--text needs a Spectrum"),
        (f"run {RAW} --late", "--late needs a Spectrum"),
        ("run mul.bin --model z80", "--address"),
    ],
)
def test_bad_usage_gets_one_line(shell, line, cause):
    status, _, errors = shell(line)
    assert (status, errors.count("\n")) == (2, 1) and cause in errors

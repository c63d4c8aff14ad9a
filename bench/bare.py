"""`rubberkey.Z80` with a user's functions, against PyPI z80, and a sweep against a loop of calls."""

import os
from functools import partial
from pathlib import Path

from bench import peers
from bench.measure import alternate, one_core, ratio_row, require_same, seconds, speed_row
from rubberkey import Z80, Spectrum

SLICE = 400_000_000  # T-states
BDOS, DEVICE_AT, ROUNDS = 0xFE00, 0x9000, 0x10000
# LD HL,DEVICE_AT; LD BC,0; LD DE,0; then ten instructions, of which the second is one of these; HALT.
LOOP = "21 00 90 01 00 00 11 00 00  7b {} 82 07 57 1c 0b 78 b1 c2 09 00  76"
ACCESSES = {"OUT": "d3 01", "IN": "db 01", "a write": "77", "a read": "7e"}
MULTIPLY = bytes.fromhex("16 00 6a 06 08 29 30 01 19 10 fa c9")  # HL = H * E
SAMPLE = range(3, 256, 32)  # the values of H for which the loop of calls is timed


def zexdoc(path: Path, length: float = float("inf")) -> None:
    """The console is a port, which BDOS writes to before it returns."""
    cpu, ours, theirs = Z80(), list[str](), list[str]()

    def console(port: int, value: int) -> None:
        registers = cpu.registers
        text = cpu.memory[registers.de :].partition(b"$")[0] if registers.c == 9 else bytes([registers.e])
        ours.append(text.hex())

    for address, code in (0, "76 00 00 00 00 c3 00 fe"), (BDOS, "d3 00 c9"):
        cpu.load(bytes.fromhex(code), address)
    cpu.load(path, 0x100)
    cpu.registers.pc, cpu.registers.sp = 0x100, BDOS - 2
    cpu.on_output(console, 0)
    cpu.run(tstates=0)
    ratios, total = [], 0.0
    with one_core(), peers.driver("drive_z80.py", path) as peer:
        while not cpu.halted and cpu.tstates < length:
            taken = seconds(partial(cpu.run, SLICE))
            their_seconds, calls = peer(cpu.tstates)
            theirs += [text for _, text in calls]
            ratios += [their_seconds / taken] * (not cpu.halted)
            total += taken
    require_same("zexdoc", ours, theirs)
    ratio_row("rubberkey.Z80: zexdoc", "PyPI z80", ratios, f"{cpu.tstates / total / 1e6:,.0f} MHz")


def run_loop(code: bytes, in_memory: bool) -> tuple[float, int]:
    cpu, total = Z80(), 0

    def give(address: int) -> int:
        nonlocal total
        total += 1
        return total & 0xFF

    def take(address: int, value: int) -> None:
        nonlocal total
        total += value

    cpu.load(code, 0)
    (cpu.on_read if in_memory else cpu.on_input)(give, DEVICE_AT if in_memory else 1)
    (cpu.on_write if in_memory else cpu.on_output)(take, DEVICE_AT if in_memory else 1)
    cpu.run(tstates=0)
    return seconds(cpu.run), total


def functions() -> None:
    with one_core(), peers.driver("drive_z80_devices.py") as peer:
        for name, access in ACCESSES.items():
            code, pairs = bytes.fromhex(LOOP.format(access)), []
            for _ in range(40):
                ours, theirs = run_loop(code, not name.isupper()), peer([code.hex(), DEVICE_AT])
                require_same(name, ours[1], theirs[1])
                pairs.append((ours[0], theirs[0]))
            speed_row(f"rubberkey.Z80: a function on {name} in ten", "PyPI z80", pairs, ROUNDS, "calls/s")


def sweep(machine: Z80 | Spectrum) -> None:
    machine.load(MULTIPLY, address=0x8000)
    swept = partial(machine.sweep, 0x8000, h=range(256), e=range(256))

    def called() -> list[list[int]]:
        return [[machine.call(0x8000, h=h, e=e).tstates for e in range(256)] for h in SAMPLE]

    require_same("sweep", swept().tstates[SAMPLE].tolist(), called())
    pairs = alternate(lambda: seconds(swept), lambda: seconds(called) * 256 / len(SAMPLE), 10)
    speed_row(f"Sweep of an 8 x 8 multiply: {machine.model}", "A loop of call", pairs, 0x10000, "inputs/s")


def main(scratch: Path) -> None:
    if suites := os.environ.get("RUBBERKEY_SUITES"):
        zexdoc(Path(suites, "zexdoc.com"))
    functions()
    sweep(Z80())
    sweep(Spectrum())

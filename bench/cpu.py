"""The Z80 alone, against PyPI z80. Both must print the same text at the same T-states."""

import os
from pathlib import Path

from bench import peers, workloads
from bench.measure import one_core, ratio_row, require_same, seconds
from rubberkey.machine.cpm import CpmProgram

SLICE = 400_000_000  # T-states
OWN_LENGTH = 15 * SLICE


def compare(work: str, path: Path, length: float) -> None:
    program = CpmProgram(work, path.read_bytes())
    output, our_calls, their_calls = program.output(), [], []

    def run_slice() -> None:
        end = program.tstates + SLICE
        for text in output:
            if text:
                our_calls.append([program.tstates, text.hex()])
            if program.tstates >= end:
                return

    ratios, total = [], 0.0
    with one_core(), peers.driver("drive_z80.py", path) as peer:
        while (start := program.tstates) < length:
            ours = seconds(run_slice)
            theirs, calls = peer(program.tstates)
            total += ours
            their_calls += calls
            if program.tstates - start < SLICE:
                break
            ratios.append(theirs / ours)
    require_same(work, our_calls, [call for call in their_calls if call[0] <= program.tstates])
    ratio_row(f"Z80: {work}", "PyPI z80", ratios, f"{program.tstates / total / 1e6:,.0f} MHz")


def main(scratch: Path) -> None:
    if suites := os.environ.get("RUBBERKEY_SUITES"):
        compare("zexdoc", Path(suites, "zexdoc.com"), float("inf"))
    for work, source in workloads.CPM_PROGRAMS.items():
        (scratch / "work.com").write_bytes(workloads.cpm_program(source))
        compare(work, scratch / "work.com", OWN_LENGTH)

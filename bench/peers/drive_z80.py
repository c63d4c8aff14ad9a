"""PyPI z80 as a CP/M machine. Asked for a T-state, it runs to there and gives its seconds and BDOS calls."""

import json
import sys
import time
from pathlib import Path

import z80

BDOS, TICKS_PER_RUN = 0xFE00, 100_000


def serve(machine: z80.Z80Machine) -> None:
    frames = 0
    for line in sys.stdin:
        calls, until, started = [], json.loads(line), time.perf_counter()
        while machine.pc and frames * TICKS_PER_RUN + machine.frame_tick < until:
            frames += bool(machine.run() & machine._END_OF_FRAME)
            if machine.pc == BDOS:
                frames += bool(machine.step_over_breakpoint() & machine._END_OF_FRAME)
                text = bytes(machine.memory[machine.de :]).partition(b"$")[0] if machine.c == 9 else b""
                text += bytes([machine.e] * (machine.c == 2))
                calls.append([frames * TICKS_PER_RUN + machine.frame_tick, text.hex()])
        print(json.dumps([time.perf_counter() - started, calls]), flush=True)


if __name__ == "__main__":
    cpm = z80.Z80Machine()
    cpm.set_memory_block(0, bytes(0x10000))
    cpm.set_memory_block(5, bytes.fromhex("c3 00 fe"))
    cpm.set_memory_block(BDOS, bytes.fromhex("00 c9"))  # a NOP takes as long as our HALT there
    cpm.set_memory_block(0x100, Path(sys.argv[1]).read_bytes())
    cpm.pc, cpm.sp = 0x100, BDOS - 2
    cpm.set_breakpoint(0)
    cpm.set_breakpoint(BDOS)
    serve(cpm)

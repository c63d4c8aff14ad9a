"""SkoolKit's contended C simulator. Asked for a T-state, it runs to there and gives its seconds and state."""

import json
import sys
import time
import zlib
from types import SimpleNamespace

from skoolkit import CCMIOSimulator, simutils
from skoolkit.snapshot import Snapshot

if __name__ == "__main__":
    simulator = None
    for line in sys.stdin:
        if not simulator or json.loads(line) <= simulator.registers[simutils.T]:  # so it starts again
            simulator = simutils.from_snapshot(CCMIOSimulator, Snapshot.get(sys.argv[1]))
            simulator.set_tracer(SimpleNamespace(border=0))  # with no port methods, nothing leaves C
        registers = simulator.registers
        started = time.perf_counter()
        simulator.trace(registers[simutils.PC], None, 0, json.loads(line), True, None, None, None, None, None)
        taken = time.perf_counter() - started
        screen = bytes(simulator.memory[address] for address in range(0x4000, 0x5B00))
        print(
            json.dumps([taken, [registers[simutils.T], registers[simutils.PC], zlib.crc32(screen)]]),
            flush=True,
        )

"""PyPI z80 with callbacks. Asked for a program, it runs that once and gives its seconds and their sum."""

import json
import sys
import time

import z80


def run(code: bytes, device_at: int) -> tuple[float, int]:
    machine, total = z80.Z80Machine(), 0

    def give(address: int) -> int:
        nonlocal total
        total += 1
        return total & 0xFF

    def take(address: int, value: int) -> None:
        nonlocal total
        total += value

    machine.set_memory_block(0, code)
    machine.set_input_callback(give)
    machine.set_output_callback(take)
    machine.set_read_callback(give)
    machine.set_write_callback(take)
    machine.unmark_addrs(0, 0x10000, machine.READ_MARK | machine.WRITE_MARK)
    machine.mark_addr(device_at, machine.READ_MARK | machine.WRITE_MARK)
    machine.set_breakpoint(end := len(code) - 1)
    started = time.perf_counter()
    while machine.pc != end:
        machine.run()
    return time.perf_counter() - started, total


if __name__ == "__main__":
    for line in sys.stdin:
        code, device_at = json.loads(line)
        print(json.dumps(run(bytes.fromhex(code), device_at)), flush=True)

"""A small computer: a Z80, 8K of ROM, RAM, and a serial console that interrupts for each character.

Its ROM greets you, and then sends back whatever you type in capitals. Ctrl-D ends it.
"""

import sys
from collections import deque

import rubberkey

STATUS, DATA = 0x80, 0x81  # the ports of a 6850 ACIA, as on an RC2014
RECEIVED, READY_TO_SEND = 1, 2

RESET = """
    31 00 00  # LD SP,0
    21 80 00  # LD HL,greeting
    01 81 06  # LD BC,6*256+DATA
    ed b3     # OTIR
    ed 56     # IM 1
    fb        # EI
    76        # idle: HALT
    18 fd     # JR idle
"""
INTERRUPT = """
    db 80     # next: IN A,(STATUS)
    0f        # RRCA
    38 03     # JR C,take
    fb        # EI
    ed 4d     # RETI
    db 81     # take: IN A,(DATA)
    fe 61     # CP 'a'
    38 06     # JR C,send
    fe 7b     # CP 'z'+1
    30 02     # JR NC,send
    d6 20     # SUB 32
    d3 81     # send: OUT (DATA),A
    18 e8     # JR next
"""


def assembled(text: str) -> bytes:
    return bytes.fromhex("".join(line.partition("#")[0] for line in text.splitlines()))


def main() -> None:
    cpu, received = rubberkey.Z80(), deque[int]()
    cpu.load(assembled(RESET), address=0)
    cpu.load(assembled(INTERRUPT), address=0x38)
    cpu.load(b"Ready\n", address=0x80)
    cpu.protect(0, 0x2000)

    cpu.on_input(lambda port: READY_TO_SEND | (RECEIVED if received else 0), STATUS)
    cpu.on_input(lambda port: received.popleft(), DATA)
    cpu.on_output(lambda port, value: sys.stdout.buffer.write(bytes([value])), DATA)

    while True:
        cpu.run()  # until it waits in HALT
        sys.stdout.buffer.flush()
        if not (line := sys.stdin.buffer.readline()):
            return
        received.extend(line)
        cpu.interrupt()


if __name__ == "__main__":
    main()

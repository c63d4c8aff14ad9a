"""Recordings put together by hand from the specification, as other emulators write them."""

import struct
import zlib

from rubberkey_media.snapshot import z80
from rubberkey_media.snapshot.snapshot import CpuState, Snapshot, split_48k

REPEAT = None
CODE, HANDLER = 0x8000, 0x9090
READ_KEYS = "dbfe"  # in a,(254)
STORING = (
    "21 00a0" + f"{READ_KEYS} 77 23 18fa"
)  # one fetch, and then four for each byte that goes to 0xA000 on


def snapshot(code, handler="", **registers):
    """A 48K's .z80 in interrupt mode 2, where all that is not given is NOP."""
    memory = bytearray(0x10000)
    for address, text in (CODE, code), (HANDLER, handler), (0xFEFF, "9090"):
        memory[address : address + len(bytes.fromhex(text))] = bytes.fromhex(text)
    cpu = CpuState(**{"pc": CODE, "sp": 0xF000, "i": 0xFE, "im": 2} | registers)
    return z80.write(Snapshot("48k", cpu, split_48k(bytes(memory[0x4000:]))))[0]


def block(kind, body):
    return struct.pack("<BI", kind, len(body) + 5) + body


def embedded(data, extension=b"Z80"):
    return block(0x30, struct.pack("<I4sI", 2, extension, len(data)) + zlib.compress(data))


def external(name):
    return block(0x30, struct.pack("<I4sII", 1, b"z80", 0, 0) + name + b"\0")


def inputs(*frames, flags=2, tstate=0):
    """Each frame is a count of fetches, and its reads or REPEAT."""
    data = b"".join(
        struct.pack("<HH", fetches, 0xFFFF if reads is REPEAT else len(reads)) + bytes(reads or ())
        for fetches, reads in frames
    )
    head = struct.pack("<IxII", len(frames), tstate, flags)
    return block(0x80, head + (zlib.compress(data) if flags & 2 else data))


def rzx(*blocks, creator=b"Another"):
    return b"RZX!\0\x0d\0\0\0\0" + block(0x10, struct.pack("<20sHH", creator, 1, 2)) + b"".join(blocks)

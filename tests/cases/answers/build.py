"""Makes the binaries in this folder from their sources. It needs pasmo and rubberkey."""

import random
import struct
import subprocess
import tempfile
from functools import reduce
from operator import xor
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLEAR, LOAD, CODE, RANDOMIZE, USR, REM = (bytes([token]) for token in b"\xfd\xef\xaf\xf9\xc0\xea")


def assemble(name, kind="--bin"):
    with tempfile.TemporaryDirectory() as folder:
        code, symbols = Path(folder, "code"), Path(folder, "symbols")
        subprocess.run(["pasmo", kind, f"{name}.asm", code, symbols], cwd=HERE, check=True)
        rows = (row.split() for row in symbols.read_text().splitlines())
        return code.read_bytes(), {label: int(value[:-1], 16) for label, _, value in rows}


def block(flag, data):
    body = bytes([flag]) + data
    return struct.pack("<H", len(body) + 1) + body + bytes([reduce(xor, body)])


def saved(kind, data, first, second):
    return [
        block(0, struct.pack("<B10sHHH", kind, b"case".ljust(10), len(data), first, second)),
        block(255, data),
    ]


def program(*lines):
    data = b"".join(
        struct.pack(">H", n) + struct.pack("<H", len(line) + 1) + line + b"\r"
        for n, line in enumerate(lines, 1)
    )
    return saved(0, data, len(lines), len(data))


def number(value):
    return b"%d" % value + struct.pack("<BHHB", 14, 0, value, 0)


def code_tape(name):
    code, labels = assemble(name)
    start = labels["start"]
    loader = CLEAR + number(start - 1) + b":" + LOAD + b'""' + CODE + b":" + RANDOMIZE + USR + number(start)
    return program(loader) + saved(3, code, start, 32768)


def own_loader():
    code, labels = assemble("own-loader")
    data = random.Random(labels["length"]).randbytes(labels["length"] - 1)
    data += bytes([-sum(data) % 256])
    blocks = [b"\x10\xe8\x03" + each for each in program(REM + code, RANDOMIZE + USR + number(23760))]
    slow = struct.pack("<B6HBH", 0x11, 7500, 1200, 1200, 2600, 5200, 500, 8, 1000) + len(data).to_bytes(
        3, "little"
    )
    return b"ZXTape!\x1a\x01\x14" + b"".join(blocks) + slow + data


def snapshot(name, hardware):
    """A .z80 with interrupts off, and nothing in RAM but white paper and the code."""
    code, labels = assemble(name)
    ram = bytearray(65536)
    ram[0x5800:0x5B00] = b"\x38" * 768
    ram[labels["start"] : labels["start"] + len(code)] = code
    header = bytearray(87)
    struct.pack_into("<HBBB", header, 8, 0xBF00, 0x3F, 0, 7 << 1)
    struct.pack_into("<H", header, 23, 0x5C3A)  # IY, as BASIC left it
    struct.pack_into("<BHHBB", header, 29, 1, 55, labels["start"], hardware, 0x10 if hardware else 0)
    header[86] = 4 if hardware else 0
    places = {8: 0x4000, 5: 0x8000, 3: 0xC000} if hardware else {8: 0x4000, 4: 0x8000, 5: 0xC000}
    for page in range(3, 11) if hardware else places:
        at = places.get(page, 0)
        packed = b"".join(map(pack, (ram[n : n + 128] for n in range(at, at + 0x4000, 128))))
        header += struct.pack("<HB", len(packed), page) + packed
    return bytes(header)


def pack(piece):
    assert b"\xed" not in piece
    return b"\xed\xed\x80" + piece[:1] if len(set(piece)) == 1 else bytes(piece)


def write(name, data):
    (HERE / name).write_bytes(data)


if __name__ == "__main__":
    write("own-loader.tzx", own_loader())
    for name in ("out-253", "banks", "either", "own-font"):
        write(f"{name}.tap", b"".join(code_tape(name)))
    for name in ("slow-frame", "routines", "hello"):
        write(f"{name}.bin", assemble(name)[0])
    write("hello.ihx", assemble("hello", "--hex")[0])
    for name in ("prelim-silent", "prelim-address", "cut-short", "no-errors", "endless"):
        write(f"{name}.com", assemble(name)[0])
    write("low-code.z80", snapshot("low-code", 0))
    for model, hardware in ("48k", 0), ("128k", 4), ("plus2a", 13):
        write(f"which-rom-{model}.z80", snapshot("which-rom", hardware))
    for name in ("no-autostart", "fine"):
        subprocess.run(["rubberkey", "convert", f"{name}.bas", f"{name}.tap"], cwd=HERE, check=True)
    write("no-code.tap", b"".join(code_tape("own-font")[:2]))
    fine = (HERE / "fine.tap").read_bytes()
    write("bad-checksum.tap", fine[:-1] + bytes([fine[-1] ^ 1]))

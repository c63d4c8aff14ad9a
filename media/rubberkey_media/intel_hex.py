"""Machine code in Intel HEX, as SDCC's .ihx has it."""

from rubberkey_media.errors import MediaError

_DATA, _END, _SEGMENT, _UPPER = 0, 1, 2, 4


def read(data: bytes) -> list[tuple[int, bytes]]:
    """Runs of bytes, each with its address, the lowest first."""
    memory: dict[int, int] = {}
    for number, row in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        if not row.strip():
            continue
        try:
            record = bytes.fromhex(row.strip().removeprefix(":"))
        except ValueError:
            record = b""
        if not record or len(record) != record[0] + 5 or sum(record) & 0xFF:
            raise MediaError(f"line {number}: not a sound record of Intel HEX")
        address, kind, body = int.from_bytes(record[1:3]), record[3], record[4:-1]
        if (kind in (_SEGMENT, _UPPER) and any(body)) or address + len(body) > 0x10000:
            raise MediaError(f"line {number}: it goes past the Z80's 64K")
        if kind == _DATA:
            memory.update(enumerate(body, address))
        elif kind == _END and memory:
            return _runs(memory)
    raise MediaError("it is cut short, with no end record" if memory else "there is no code in it")


def _runs(memory: dict[int, int]) -> list[tuple[int, bytes]]:
    runs: list[tuple[int, bytearray]] = []
    for address in sorted(memory):
        if address - 1 not in memory:
            runs.append((address, bytearray()))
        runs[-1][1].append(memory[address])
    return [(address, bytes(run)) for address, run in runs]

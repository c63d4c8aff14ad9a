"""Disk images, put together from the formats' descriptions."""

import struct
from binascii import crc_hqx


def blank_plus3(formatted=True):
    """In the standard form: 40 tracks of nine 512-byte sectors."""
    image = struct.pack("<48sBBH204x", b"MV - CPCEMU Disk-File\r\nDisk-Info\r\n", 40, 1, 256 + 9 * 512)
    for cylinder in range(40):
        header = struct.pack("<16s8B", b"Track-Info\r\n", cylinder, 0, 0, 0, 2, 9 * formatted, 0x2A, 0xE5)
        header += b"".join(bytes((cylinder, 0, record, 2, 0, 0, 0, 0)) for record in range(1, 10))
        image += header.ljust(256, b"\0") + b"\xe5" * (9 * 512)
    return image


def extended(*sectors):
    """One track, of sectors given as C, H, R, N, ST1, ST2 and the stored bytes."""
    track = struct.pack("<16s8B", b"Track-Info\r\n", 0, 0, 0, 0, 2, len(sectors), 0x2A, 0xE5)
    track += b"".join(struct.pack("<6BH", *sector[:6], len(sector[6])) for sector in sectors)
    track = track.ljust(256, b"\0") + b"".join(sector[6] for sector in sectors)
    track += bytes(-len(track) % 256)
    return struct.pack("<48sBB2xB203x", b"EXTENDED CPC DSK File\r\n", 1, 1, len(track) // 256) + track


def scl(*files):
    """Each file is its name, its type, two numbers and its bytes."""
    bodies = [file[4] + bytes(-len(file[4]) % 256) for file in files]
    image = b"SINCLAIR" + bytes([len(files)])
    for (name, kind, first, second, _), body in zip(files, bodies, strict=True):
        image += struct.pack("<8scHHB", name.ljust(8), kind, first, second, len(body) // 256)
    image += b"".join(bodies)
    return image + struct.pack("<I", sum(image))


def udi(*fields, is_fm=False):
    """One track. Each field is its mark and bytes, and whether its CRC is good. The file's own is not."""
    track, clocks, sync = b"", 0, b"" if is_fm else b"\xa1" * 3
    for field, is_good in fields:
        track += b"\xff" * 20 + bytes(6)
        clocks |= (1 if is_fm else 7) << len(track)
        track += sync + field + (crc_hqx(sync + field, 0xFFFF) ^ (not is_good)).to_bytes(2)
    body = struct.pack("<BH", is_fm, 3128) + track.ljust(3128, b"\xff") + clocks.to_bytes(391, "little")
    return struct.pack("<4sI8x", b"UDI!", 16 + len(body)) + body + bytes(4)


def fdi(flags, data):
    """One track, whose one sector is number 1, of 256 bytes."""
    return b"FDI\0" + struct.pack("<5HI2xB5BH", 1, 1, 0, 28, 0, 0, 1, 0, 0, 1, 1, flags, 0) + data

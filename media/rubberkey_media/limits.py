"""Bounds on what a file may ask for. Each is far above anything real; docs/formats.md lists them."""

import zlib

from rubberkey_media.errors import MediaError

MEGABYTE = 1 << 20
FILE_BYTES = 64 * MEGABYTE  # packed or unpacked
RECORDING_BYTES = 1024 * MEGABYTE  # a .wav, or an archive that may hold one
LISTING_BYTES = 2 * MEGABYTE
DISK_BYTES = 2 * MEGABYTE
IMAGE_BYTES = 4 * MEGABYTE  # a .fdi or .udi, which has more in it than the sectors
DISK_CYLINDERS, TRACK_SECTORS = 100, 32
TAPE_BLOCKS = 100_000
TAPE_STEPS = 500_000  # blocks played, counting every pass of a loop
TAPE_PULSES = 100_000_000
RECORDED_PULSES = 24_000_000  # of those, the ones that a file gives one by one
TAPE_HOURS = 100
BLOCK_SYMBOLS = 1 << 24  # in one block of generalised data
RECORDING_GAPS = 1_000_000  # pulses of more than 255 samples


def check_image(data: bytes) -> None:
    if len(data) > IMAGE_BYTES:
        raise MediaError(f"too large for a disk: the limit is {IMAGE_BYTES // MEGABYTE} MB")


def inflate(packed: bytes, limit: int, what: str) -> bytes:
    """Undo zlib compression. A stream that is cut short gives what it holds."""
    try:
        data = zlib.decompressobj().decompress(packed, limit + 1)
    except zlib.error:
        raise MediaError(f"{what} is damaged and cannot be unpacked") from None
    if len(data) > limit:
        raise MediaError(f"{what} unpacks to more than {limit:,} bytes")
    return data

"""Object files in the user's cache folder. A cache that is damaged or cannot be written only costs time."""

import os
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_UNUSED_FOR = 30 * 24 * 3600  # seconds, after which another version's file is deleted


def folder() -> Path:
    if chosen := os.environ.get("RUBBERKEY_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("rubberkey", appauthor=False)


def fetch(name: str, key: str, build: Callable[[], bytes]) -> bytes:
    path = folder() / f"{name}-{key}.bin"
    with suppress(OSError):
        stored = path.read_bytes()
        if len(stored) > 4 and stored[:4] == _checksum(stored[4:]):
            with suppress(OSError):
                path.touch()
            return stored[4:]
    code = build()
    # Two first starts at once each write a file of their own, and the later rename wins.
    partial = path.with_suffix(f".{os.getpid()}.part")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(_checksum(code) + code)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        for other in path.parent.glob(f"{name}-*"):
            if other.stat().st_mtime < time.time() - _UNUSED_FOR:
                other.unlink()
    return code


def _checksum(code: bytes) -> bytes:
    return zlib.crc32(code).to_bytes(4, "little")

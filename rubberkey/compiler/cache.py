"""Object files in the user's cache folder. A cache that is damaged or cannot be written only costs time."""

import os
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from rubberkey.errors import Error, blaming
from rubberkey.files.writing import write_atomically

TRANSLATION = "Translation"  # the name of those files; a core's have its class's
PREBUILT = Path(__file__).with_name("prebuilt")  # where a wheel may bring such files
_UNUSED_FOR = 30 * 24 * 3600  # seconds, after which another version's file is deleted
_LONGEST_BUILD = 120  # seconds to wait for another process that is compiling the same

unkept: list[Error] = []  # why each file that was compiled in this process could not be written


def folder() -> Path:
    if chosen := os.environ.get("RUBBERKEY_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("rubberkey", appauthor=False)


def fetch(name: str, key: str, build: Callable[[], bytes]) -> bytes:
    path = folder() / f"{name}-{key}.bin"
    if code := read(PREBUILT / path.name) or use(path):
        return code
    from filelock import FileLock

    with ExitStack() as turn:
        with suppress(OSError, NotImplementedError):  # of several first starts at once, only one need compile
            lock = path.with_name(f"{name}.{key[-1]}.lock")  # few files, and other keys seldom wait
            turn.enter_context(FileLock(lock, timeout=_LONGEST_BUILD))
        if not (code := use(path)):
            code = build()
            try:
                with blaming(path):
                    _write(path, code)
            except Error as error:
                unkept.append(error)
            with suppress(OSError):
                _clear_unused(name)
    return code


def require_writable() -> None:
    """For compiling ahead of time, which would otherwise be for nothing."""
    from tempfile import TemporaryFile

    try:
        folder().mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder(), buffering=0) as file:
            for _ in range(2):  # a full disk may take a part of the first
                file.write(bytes(1 << 16))
    except OSError as error:
        raise Error(f"{folder()}: the cache cannot be written: {error.strerror}") from None


def recent(name: str, key_start: str = "") -> list[Path]:
    """The files of that name whose key starts so, the last used first."""
    with suppress(OSError):
        return sorted(folder().glob(f"{name}-{key_start}*.bin"), key=lambda path: -path.stat().st_mtime)
    return []


def bound(name: str, size: int) -> None:
    """Keep the last used files of that name, up to so many bytes."""
    with suppress(OSError):
        for path in recent(name):
            if (size := size - path.stat().st_size) < 0:
                path.unlink()


def read(path: Path) -> bytes:
    """Empty if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return b""
    return stored[4:] if stored[:4] == _checksum(stored[4:]) else b""


def use(path: Path) -> bytes:
    """As `read`, and the file is kept for longer."""
    with suppress(OSError):
        os.utime(path)
    return read(path)


def _write(path: Path, code: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, _checksum(code) + code)


def _clear_unused(name: str) -> None:
    for other in folder().glob(f"{name}-*"):
        if other.stat().st_mtime < time.time() - _UNUSED_FOR:
            other.unlink()


def _checksum(code: bytes) -> bytes:
    return zlib.crc32(code).to_bytes(4, "little")

"""Writes files whole or not at all."""

import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from rubberkey.errors import blaming, warn
from rubberkey.files import overwrite_guard
from rubberkey.files.opening import Target, extension_of, label_of
from rubberkey.terminal import exit_on_signals
from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from rubberkey_media.formats import Value

if sys.platform != "win32":
    import fcntl

_TEMPORARY, _LEFTOVER = ".rubberkey-", re.compile(r"^\.rubberkey-[0-9a-f]{12}(\.[^.]*)?$")
_MOMENT = 0.2  # seconds


def refuse_input(path: Target, inputs: Iterable[Path]) -> None:
    with blaming(label_of(path)):
        overwrite_guard.refuse_input(path, inputs)


@contextmanager
def replacing(path: Target, data: bytes | None = None) -> Iterator[Path]:
    """Give a temporary path with the same extension, which becomes `path` if the block succeeds.

    `data` is what will be written, if that is known. An OSError in the block is taken to be about this file.
    """
    with blaming(label_of(path)), exit_on_signals():
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise MediaError("is a folder" if target.is_dir() else "is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise MediaError("is read-only")
        overwrite_guard.check(Path(path), data)
        _clear_leftovers(target.parent)
        temporary = target.with_name(f"{_TEMPORARY}{os.urandom(6).hex()}{Path(path).suffix}")
        try:
            with _claimed(temporary):
                yield temporary
                temporary.chmod(stat.S_IMODE((target if target.exists() else temporary).stat().st_mode))
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def _claimed(temporary: Path) -> Iterator[None]:
    """Lock a temporary file until its process ends, even if killed. On Windows, being open locks it."""
    with temporary.open("ab") as file:
        if sys.platform != "win32":
            with suppress(OSError):  # some file systems have no locks
                fcntl.flock(file, fcntl.LOCK_SH)
        yield


@lru_cache(maxsize=1024)  # once for each folder, which may be large
def _clear_leftovers(folder: Path) -> None:
    """Delete the temporary files of runs that were killed."""
    with suppress(OSError):
        for path in filter(_LEFTOVER.search, os.listdir(folder)):
            with suppress(OSError):
                # One that has only just been made or finished is between its lock and its owner's next step.
                if time.time() - (folder / path).stat().st_ctime < _MOMENT:
                    continue
                if sys.platform != "win32":
                    with (folder / path).open("rb") as file:
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                (folder / path).unlink()
                for tracks in folder.glob(".rubberkey-*.mp4.*"):  # where a video is put together
                    if tracks.name.startswith(path):
                        import shutil

                        shutil.rmtree(tracks)


def write_atomically(path: Target, data: bytes) -> None:
    with replacing(path, data) as temporary, temporary.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def save_media(path: Target, value: Value) -> None:
    """Write a tape, snapshot or screen in the format of the extension, and warn of what that loses."""
    with blaming(label_of(path)):
        data, losses = formats.write(value, extension_of(path))
    write_atomically(path, data)
    warn(label_of(path), losses)


def is_same_file(path: Target, other: Path | None) -> bool:
    """Whether writing to `path` would replace `other`, under whatever name."""
    try:
        return other is not None and other.samefile(path)
    except OSError:
        return False

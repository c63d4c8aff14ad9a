"""The library's thumbnails. A worker process makes them one at a time, and the cache keeps them."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from rubberkey.compiler import cache
from rubberkey.errors import Error
from rubberkey.files import writing
from rubberkey.player.library import file_holding
from rubberkey.version import __version__
from rubberkey.workers import Worker, WorkerDied

ThumbnailMaker = Callable[[str], bytes]  # from a source to a PNG, or `Error`; it is pickled
_UNUSED_FOR = 180 * 24 * 3600  # seconds, after which a picture is deleted
_NICENESS = 10


def _place_for(source: str) -> Path:
    """A thumbnail's path. It goes by the file's size and time, so the program need not be read."""
    stamp: object = None
    if file := file_holding(source):
        with suppress(OSError):
            stamp = (status := os.stat(file)).st_size, status.st_mtime_ns
    name = hashlib.sha256(ascii((source, stamp, __version__)).encode()).hexdigest()[:24]
    return cache.folder() / "pictures" / f"{name}.png"


class Thumbnails:
    def __init__(self, make_thumbnail: ThumbnailMaker) -> None:
        self._worker = Worker(partial(_make, make_thumbnail), _set_up)
        self._job: Path | None = None
        self._unkept: dict[Path, bytes | str] = {}  # why there is none, or one that the cache did not take

    def find(self, source: str) -> bytes | str | None:
        """A PNG, or the reason why there is none, or None if it has yet to be made."""
        place = _place_for(source)
        if place in self._unkept:
            return self._unkept[place]
        try:
            png = place.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(place)
        return png

    def discard(self, source: str) -> None:
        """Delete a damaged thumbnail, so that it is made again."""
        try:
            _place_for(source).unlink()
        except OSError:
            self._unkept[_place_for(source)] = "its picture is damaged"

    def work_on(self, sources: Iterable[str]) -> None:
        """Have a free worker start on the first of those that has no thumbnail. Never waits."""
        if self._job and self._worker.pipe.poll():
            place, self._job = self._job, None
            try:
                if (png := self._worker.receive()) is not None:
                    self._unkept[place] = png
            except Error as error:
                self._unkept[place] = str(error)
            except WorkerDied:
                self._unkept[place] = "the process that ran it died"
        for source in () if self._job else sources:
            if (place := _place_for(source)) not in self._unkept and not os.path.exists(place):
                try:
                    self._worker.send((source, place))
                    self._job = place
                except OSError:
                    self._unkept[place] = "no process could be started to run it"
                return

    def close(self) -> None:
        self._worker.stop()
        self._job = None


def _set_up() -> None:
    """Lower the worker's priority, and delete thumbnails that have long gone unused."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(OSError):
        for picture in (cache.folder() / "pictures").iterdir():
            if picture.stat().st_mtime < time.time() - _UNUSED_FOR:
                picture.unlink()


def _make(make_thumbnail: ThumbnailMaker, job: tuple[str, Path]) -> bytes | None:
    """Make a thumbnail and cache it. Gives the PNG only if the cache did not take it."""
    source, place = job
    png = make_thumbnail(source)
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        writing.write_atomically(place, png)
    except (Error, OSError):
        return png
    return None

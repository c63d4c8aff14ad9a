"""The library's pictures. Another process makes them one at a time, and the cache keeps them."""

import hashlib
import os
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from rubberkey.compiler import cache
from rubberkey.errors import Error
from rubberkey.files import writing
from rubberkey.player.library import file_holding
from rubberkey.version import __version__

ThumbnailMaker = Callable[[str], bytes]  # from a source to a PNG, or `Error`; it is pickled
_UNUSED_FOR = 180 * 24 * 3600  # seconds, after which a picture is deleted
_NICENESS = 10


def _place_for(source: str) -> Path:
    """Going by the file's size and time, a picture is found without reading the program."""
    stamp: object = None
    if file := file_holding(source):
        with suppress(OSError):
            stamp = (status := os.stat(file)).st_size, status.st_mtime_ns
    name = hashlib.sha256(ascii((source, stamp, __version__)).encode()).hexdigest()[:24]
    return cache.folder() / "pictures" / f"{name}.png"


class Thumbnails:
    def __init__(self, make_thumbnail: ThumbnailMaker) -> None:
        self._make_thumbnail = make_thumbnail
        self._worker: tuple[BaseProcess, Connection] | None = None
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
        """It turned out to be damaged."""
        try:
            _place_for(source).unlink()
        except OSError:
            self._unkept[_place_for(source)] = "its picture is damaged"

    def work_on(self, sources: Iterable[str]) -> None:
        """Never waits. If the worker is free, it starts on the first of those that has no picture."""
        self._collect()
        for source in () if self._job else sources:
            if (place := _place_for(source)) not in self._unkept and not os.path.exists(place):
                self._job = place
                with suppress(OSError):  # if it has died, the next look finds out
                    self._pipe().send((source, place))
                return

    def _collect(self) -> None:
        if not self._job:
            return
        try:
            if self._worker and not self._worker[1].poll():
                return
            answer = self._worker[1].recv() if self._worker else "no process could be started to run it"
        except (EOFError, OSError):
            answer = "the process that ran it died"
            self.close()
        if answer is not None:
            self._unkept[self._job] = answer
        self._job = None

    def _pipe(self) -> Connection:
        if not self._worker:
            context = get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._make_thumbnail), daemon=True)
            with theirs:
                process.start()
            self._worker = process, ours
        return self._worker[1]

    def close(self) -> None:
        if self._worker:
            (process, pipe), self._worker = self._worker, None
            process.kill()
            process.join()
            pipe.close()


def _serve(pipe: Connection, make_thumbnail: ThumbnailMaker) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window ends it
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(OSError):
        for picture in (cache.folder() / "pictures").iterdir():
            if picture.stat().st_mtime < time.time() - _UNUSED_FOR:
                picture.unlink()
    with suppress(EOFError, OSError):  # the window has gone
        while True:
            pipe.send(_make(make_thumbnail, *pipe.recv()))


def _make(make_thumbnail: ThumbnailMaker, source: str, place: Path) -> bytes | str | None:
    """Gives what is not in the cache."""
    try:
        png = make_thumbnail(source)
    except Error as error:
        return str(error)
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        writing.write_atomically(place, png)
    except (Error, OSError):
        return png
    return None

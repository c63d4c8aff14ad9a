"""Copies of a core with other handlers in its table: to take a survey, or to run a translation."""

import ctypes
import hashlib
import marshal
import threading
import zlib
from collections.abc import Mapping
from concurrent.futures import Future
from functools import lru_cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rubberkey.compiler import cache, child, link_names
from rubberkey.compiler.hints import ENTRY
from rubberkey.compiler.native import key, link, native
from rubberkey.compiler.translation.sites import Site, covered, hottest, shares
from rubberkey.compiler.translation.survey import SLOTS, Survey

_COMPILER = "rubberkey.compiler.translation.codegen"
_MOST_BYTES = 64 << 20  # of translations in the cache
_MOST_TRIED = 32  # of those for one core and ROM
_one_at_a_time = threading.Lock()


def linked(layout: Any, translated: bytes | None = None) -> SimpleNamespace:
    """A new copy of a core, with any object file of a translation in use."""
    build = link(layout, [*native(layout).objects, *filter(None, [translated])])
    build.run.engine = build.engine  # whoever can still call it keeps its memory
    if translated:
        address_of = build.engine.get_global_value_address
        ENTRY(address_of(link_names.INSTALL))(address_of(link_names.HANDLERS))
    return build


class Surveying:
    """Makes a copy of a core count the next `length` instructions that it interprets."""

    def __init__(self, build: SimpleNamespace, length: int) -> None:
        self.length, self.build = length, build
        address_of = self.build.engine.get_global_value_address
        table = ctypes.cast(address_of(link_names.HANDLERS), ctypes.POINTER(ctypes.c_int64))
        self._survey = self.build.run.survey = Survey(length, table, tuple(table[:SLOTS]))
        ctypes.c_void_p.from_address(address_of(link_names.SURVEY)).value = ctypes.addressof(self._survey)
        surveyor = address_of(link_names.SURVEYOR)
        for slot in range(SLOTS):
            table[slot] = surveyor

    @property
    def is_done(self) -> bool:
        return bool(self._survey.left <= 0)

    def sites(self) -> list[Site]:
        return hottest(self._survey)


class Translation:
    """It holds no state, so any number of machines and threads can run in it."""

    def __init__(self, layout: Any, stored: bytes) -> None:
        found, packed = marshal.loads(stored)
        self.marks = frozenset(found)
        self.build = linked(layout, zlib.decompress(packed))


class TranslationCache:
    """The cache's translations for one core and ROM."""

    def __init__(self, layout: Any, roms: Mapping[int, bytes]) -> None:
        self._layout = layout
        self._fixed = [(place, place + len(rom)) for place, rom in roms.items()]
        identity = repr((key(layout), layout.__name__, self._fixed)).encode()
        self._key = _digest(identity + b"".join(roms.values()))

    def files(self) -> list[Path]:
        return cache.recent(cache.TRANSLATION, self._key)[:_MOST_TRIED]

    def best(self, running: dict[int, float], least: float) -> Translation | None:
        """The one that covers most of what is running, if that share is over `least`."""
        offers = ((covered(running, _marks_in(path)), path) for path in self.files())
        share, path = max(offers, default=(0, None))
        stored = cache.use(path) if path and share > least else b""
        return self.load(stored) if stored else None

    def load(self, stored: bytes) -> Translation:
        return _loaded(self._layout, stored)

    def compile(self, sites: list[Site], *, idle: bool = False) -> bytes:
        """What `load` takes. The same code is compiled only once, however often each part of it ran."""

        def build() -> bytes:
            job = self._layout.__module__, self._layout.__name__, [(*site,) for site in sites], self._fixed
            (code,) = child.object_code("a translation", _COMPILER, [job], idle=idle)
            return marshal.dumps(([*shares(sites)], zlib.compress(code, 1)))

        content = repr(sorted(site[:4] for site in sites)).encode()
        stored = cache.fetch(cache.TRANSLATION, self._key + _digest(content), build)
        cache.bound(cache.TRANSLATION, _MOST_BYTES)
        return stored

    def compile_meanwhile(self, sites: list[Site]) -> Future[bytes] | None:
        """On a thread that the process does not wait for. None if one is at work: it may serve for both."""
        if not _one_at_a_time.acquire(blocking=False):
            return None
        future: Future[bytes] = Future()

        def work() -> None:
            try:
                settle = partial(future.set_result, self.compile(sites, idle=True))
            except Exception as error:
                settle = partial(future.set_exception, error)
            _one_at_a_time.release()
            settle()

        threading.Thread(target=work, daemon=True).start()
        return future


_loaded = lru_cache(maxsize=4)(Translation)


@lru_cache(maxsize=_MOST_TRIED)
def _marks_in(path: Path) -> frozenset[int]:
    stored = cache.read(path)
    return frozenset(marshal.loads(stored)[0] if stored else ())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

"""The translations in the cache. Looking for one imports little, since every start does so."""

from __future__ import annotations

import hashlib
import marshal
import threading
import zlib
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubberkey.compiler import cache
from rubberkey.compiler.native import key

if TYPE_CHECKING:
    from concurrent.futures import Future

    from rubberkey.compiler.translation.overlays import Translation
    from rubberkey.compiler.translation.sites import Site

Roms = tuple[tuple[int, bytes], ...]  # each with its place

_COMPILER = "rubberkey.compiler.translation.codegen"
_MOST_BYTES = 64 << 20  # of translations in the cache
_MOST_TRIED = 32  # of those for one core and ROM
_OF_ROM, _OF_PROGRAM = "r", "p"  # in a file's name: where most of its code lies
_MOSTLY = 0.8
_one_at_a_time = threading.Lock()


class TranslationCache:
    """The cache's translations for one core and ROM."""

    def __init__(self, layout: Any, roms: Roms) -> None:
        self._layout, self._roms = layout, roms
        self._fixed = [(place, place + len(rom)) for place, rom in roms]

    @cached_property
    def _key(self) -> str:
        identity = repr((key(self._layout), self._layout.__name__, self._fixed)).encode()
        return _digest(identity + b"".join(rom for _, rom in self._roms))

    def files(self) -> list[Path]:
        return cache.recent(cache.TRANSLATION, self._key)[:_MOST_TRIED]

    def of_rom(self) -> Translation | None:
        """The one that has most of the ROM's code, which is BASIC's."""
        with suppress(OSError, ValueError):
            largest = max(
                cache.recent(cache.TRANSLATION, self._key + _OF_ROM), key=lambda path: path.stat().st_size
            )
            return self.load(stored) if (stored := cache.use(largest)) else None
        return None

    def best(self, running: dict[int, float], least: float) -> Translation | None:
        """The one that covers most of what is running, if that share is over `least`."""
        from rubberkey.compiler.translation.sites import covered

        offers = ((covered(running, _marks_in(path)), path) for path in self.files())
        share, path = max(offers, default=(0, None))
        stored = cache.use(path) if path and share > least else b""
        return self.load(stored) if stored else None

    def load(self, stored: bytes) -> Translation:
        return _loaded(self._layout, stored)

    def compile(self, sites: list[Site], *, idle: bool = False) -> bytes:
        """What `load` takes. The same code is compiled only once, however often each part of it ran."""
        from rubberkey.compiler import child
        from rubberkey.compiler.translation.sites import shares

        def build() -> bytes:
            job = self._layout.__module__, self._layout.__name__, [(*site,) for site in sites], self._fixed
            (code,) = child.object_code("a translation", _COMPILER, [job], idle=idle)
            return marshal.dumps(([*shares(sites)], zlib.compress(code, 1)))

        in_rom = sum(
            site.hits for site in sites if any(first <= site.place < end for first, end in self._fixed)
        )
        kind = _OF_ROM if in_rom > _MOSTLY * sum(site.hits for site in sites) else _OF_PROGRAM
        content = repr(sorted(site[:4] for site in sites)).encode()
        stored = cache.fetch(cache.TRANSLATION, self._key + kind + _digest(content), build)
        cache.bound(cache.TRANSLATION, _MOST_BYTES)
        return stored

    def compile_meanwhile(self, sites: list[Site]) -> Future[bytes] | None:
        """On a thread that the process does not wait for. None if one is at work: it may serve for both."""
        from concurrent.futures import Future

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


@lru_cache(maxsize=4)
def _loaded(layout: Any, stored: bytes) -> Translation:
    from rubberkey.compiler.translation.overlays import Translation

    return Translation(layout, stored)


@lru_cache(maxsize=_MOST_TRIED)
def _marks_in(path: Path) -> frozenset[int]:
    stored = cache.read(path)
    return frozenset(marshal.loads(stored)[0] if stored else ())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

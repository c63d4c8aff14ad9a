"""Decides when hot code is translated, and swaps the result in.

All of a process's machines that have one core and ROM share a translator, so a suite of short tests
counts as one long run. It starts with the cache's translation of the ROM. Once it has been busy for a
while, it surveys what is running. If the cache has a translation of that, it is used. If not, and the
machines stay busy, one is compiled meanwhile. Every build of a core gives the same results, so none of
this is part of a machine's state.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from time import perf_counter, process_time
from typing import TYPE_CHECKING, Any

from rubberkey.compiler.native import native
from rubberkey.compiler.translation.store import Roms, TranslationCache

if TYPE_CHECKING:
    from concurrent.futures import Future

    from rubberkey.compiler.translation.overlays import Surveying, Translation

# In seconds that have been spent in compiled code.
_FIRST_LOOK = 0.1  # into the cache
_REPAYS = 1.5  # after which a run is likely to outlast a compiler
_LONGEST_PAUSE = 4.0  # between two looks
_NEXT_GLANCE = 0.02  # at a compiler that is under way

_BUSY = 0.1  # of the wall clock; play at a Spectrum's own speed is a fiftieth of that
_BRIEF, _THOROUGH, _WHOLE = 1_000_000, 30_000_000, 1 << 31  # instructions in a survey
_ENOUGH = 0.9  # of what runs; less is worth a new translation
_BETTER = 0.03
_RARE = 0.005  # of what runs, which a translation that nobody waits for leaves out so as to come sooner


def is_on() -> bool:
    """Whether RUBBERKEY_TRANSLATE leaves translation on."""
    return os.environ.get("RUBBERKEY_TRANSLATE", "").strip() != "0"


class Translator:
    """Runs a core in the quickest build that there is, for any number of machines and threads."""

    may_compile = True  # unasked, in this process
    translation: Translation | None = None
    _surveying: Surveying | None = None
    _spare: Any = None  # the copy of the core that surveys run in
    _compiling: Future[bytes] | None = None
    _busy, _look_at, _compile_at = 0.0, _FIRST_LOOK, _REPAYS

    def __init__(
        self, layout: Any, roms: Roms = (), alongside: Any = None, translation: Translation | None = None
    ) -> None:
        """`roms` is the memory that never changes. `alongside` is as for `native`."""
        self._layout, self._roms, self._cache = layout, roms, TranslationCache(layout, roms)
        self._turn = threading.RLock()  # a survey can count for only one thread
        self._last_look = 0.0, perf_counter()
        self._use(translation or (self._cache.of_rom() if self._is_wanted() else None), alongside)

    def apart(self) -> Translator:
        """One that starts from the same translation, and then goes its own way."""
        return Translator(self._layout, self._roms, translation=self.translation)

    @property
    def entry(self) -> Callable[[int], int]:
        """The core's `run`, not timed, for a translator `apart` that serves one machine."""
        return self._surveying.build.run if self._surveying else self._run

    def enter(self, address: int) -> int:
        """The core's `run`."""
        started = perf_counter()
        if self._surveying and self._turn.acquire(blocking=False):
            try:
                result = self.entry(address)
            finally:
                self._turn.release()
        else:
            result = self._run(address)
        self._busy += perf_counter() - started
        if self._busy > self._look_at:
            self._look()
        return result

    def lead(self, others: Sequence[Translator], seconds: float) -> None:
        """Decide for machines that run one program, and have done for so long. None may be running now."""
        self._busy += seconds
        if self._busy > self._look_at:
            self._look()
        for other in others:
            Translator._follow(other, self.translation)

    def _follow(self, translation: Translation | None) -> None:
        self._look_at = float("inf")
        if translation is not self.translation:
            self._use(translation)

    def translate(self, run: Callable[[Callable[[int], int]], object]) -> Translator:
        """A translator `apart`, with a translation of what `run` does in the core that it is given."""
        if self._is_wanted():
            from rubberkey.compiler.translation.overlays import Surveying, linked

            surveying = Surveying(linked(self._layout), _WHOLE)
            run(surveying.build.run)
            if sites := surveying.sites():
                translation = self._cache.load(self._cache.compile(sites))
                return Translator(self._layout, self._roms, translation=translation)
        return self

    def _is_wanted(self) -> bool:
        return is_on() and self._layout.TRANSLATES

    def _use(self, translation: Translation | None, alongside: Any = None) -> None:
        self._run: Callable[[int], int] = (
            translation.build if translation else native(self._layout, alongside)
        ).run
        self.translation, self._surveying = translation, None

    def _survey(self, length: int) -> None:
        from rubberkey.compiler.translation.overlays import Surveying, linked

        self._spare = self._spare or linked(self._layout)
        self._surveying = Surveying(self._spare, length)

    def _look(self) -> None:
        if not self._turn.acquire(blocking=False):
            return
        try:
            if self._is_wanted() and self._is_at_work():
                self._look_at = self._busy + (0 if self._surveying else _NEXT_GLANCE)
                return
            self._look_at = self._busy + min(self._busy, _LONGEST_PAUSE)
            if self._busy < self._compile_at:
                self._look_at = min(self._look_at, self._compile_at)
            self._last_look = self._busy, perf_counter()
        finally:
            self._turn.release()

    def _is_at_work(self) -> bool:
        """Take the next step that can be taken. Gives whether there is more to wait for."""
        if self._surveying:
            return not self._surveying.is_done or self._conclude(self._surveying)
        if not self._compiling:
            if self._should_compile() or len(self._cache.files()) > bool(self.translation):
                self._survey(_BRIEF)
        elif self._compiling.done():
            compiled, self._compiling = self._compiling, None
            if compiled.exception():
                self._compile_at = float("inf")  # the interpreter will do
            else:
                self._use(self._cache.load(compiled.result()))
        return bool(self._surveying or self._compiling)

    def _conclude(self, surveying: Surveying) -> bool:
        """Gives whether there is more to wait for."""
        from rubberkey.compiler.translation.sites import covered, shares

        self._surveying = None
        if surveying.length == _THOROUGH:
            self._compile_at = 2 * self._busy + 10 * _REPAYS  # so that compiling takes less time than running
            self._compiling = self._cache.compile_meanwhile(surveying.sites(_RARE))
            return self._compiling is not None
        running = shares(surveying.sites())
        share = covered(running, self.translation.marks) if self.translation else 0
        if share < 1 - _BETTER and (better := self._cache.best(running, share + _BETTER)):
            self._use(better)
            share = covered(running, better.marks)
        if share < _ENOUGH and self._should_compile():
            self._survey(_THOROUGH)
        return self._surveying is not None

    def _should_compile(self) -> bool:
        if self._busy < self._compile_at or not self.may_compile:
            return False
        import multiprocessing

        busy, then = self._last_look
        return (
            process_time() >= _REPAYS  # and not only kept waiting by other processes
            and self._busy - busy >= _BUSY * (perf_counter() - then)
            and multiprocessing.parent_process() is None  # a pool's workers leave no processor idle
        )

"""Decides when a machine's hot code is translated, and swaps the result in.

A machine that has been busy for a while is surveyed for a moment, as it runs. If the cache has a
translation of what it is doing, that is used. If not, and it stays busy, one is compiled meanwhile.
Every build of a core gives the same results, so none of this is part of a machine's state.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter, process_time
from typing import TYPE_CHECKING, Any

from rubberkey.compiler import cache
from rubberkey.compiler.native import native

if TYPE_CHECKING:
    from concurrent.futures import Future

    from rubberkey.compiler.translation.overlays import Surveying, Translation

# In seconds that one machine has spent in compiled code.
_FIRST_LOOK = 0.25  # into the cache
_REPAYS = 5.0  # about what compiling takes
_LONGEST_PAUSE = 20.0  # between two looks
_NEXT_GLANCE = 0.02  # at a survey or a compiler that is under way

_BUSY = 0.25  # of the wall clock; play at a Spectrum's own speed is a hundredth of that
_BRIEF, _THOROUGH, _WHOLE = 1_000_000, 30_000_000, 1 << 31  # instructions in a survey
_ENOUGH = 0.85  # of what runs; less is worth a new translation
_BETTER = 0.05


def is_on() -> bool:
    """Whether RUBBERKEY_TRANSLATE leaves translation on."""
    return os.environ.get("RUBBERKEY_TRANSLATE", "").strip() != "0"


class Translator:
    """Runs one machine's core, in the quickest build that there is."""

    translation: Translation | None = None
    _surveying: Surveying | None = None
    _compiling: Future[bytes] | None = None
    _busy, _look_at, _compile_at = 0.0, _FIRST_LOOK, _REPAYS

    def __init__(
        self, layout: Any, roms: Callable[[], Mapping[int, bytes]] = dict, alongside: Any = None
    ) -> None:
        """`roms` gives the memory that never changes, by its place."""
        self._layout, self._roms = layout, roms
        self.entry: Callable[[int], int] = native(layout, alongside).run
        self._last_look = 0.0, perf_counter()

    def enter(self, address: int) -> int:
        """The core's `run`."""
        started = perf_counter()
        result = self.entry(address)
        self._busy += perf_counter() - started
        if self._busy > self._look_at:
            self._look()
        return result

    def use(self, translation: Translation | None) -> None:
        """It must be for the same core and ROM."""
        self.entry = (translation.build if translation else native(self._layout)).run
        self.translation, self._surveying = translation, None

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
            self.use(translation)

    def translate(self, twin: Translator, run_twin: Callable[[], object]) -> None:
        """Translate what a copy of the machine runs, and use that from now on."""
        if is_on() and self._layout.TRANSLATES:
            from rubberkey.compiler.translation.overlays import TranslationCache

            surveying = twin.survey(_WHOLE)
            run_twin()
            if sites := surveying.sites():
                shelf = TranslationCache(self._layout, self._roms())
                self.use(shelf.load(shelf.compile(sites)))

    def survey(self, length: int) -> Surveying:
        """Count the next so many instructions."""
        from rubberkey.compiler.translation.overlays import Surveying, linked

        surveying = Surveying(linked(self._layout), length)
        self.entry, self._surveying = surveying.build.run, surveying
        return surveying

    def _look(self) -> None:
        if is_on() and self._layout.TRANSLATES and self._is_at_work():
            self._look_at = self._busy + _NEXT_GLANCE
            return
        self._look_at = self._busy + min(self._busy, _LONGEST_PAUSE)
        if self._busy < self._compile_at:
            self._look_at = min(self._look_at, self._compile_at)
        self._last_look = self._busy, perf_counter()

    def _is_at_work(self) -> bool:
        """Takes the next step that can be taken, and gives whether there is more to wait for."""
        if not (self._surveying or self._compiling or self._may_compile() or cache.recent(cache.TRANSLATION)):
            return False
        from rubberkey.compiler.translation.overlays import TranslationCache

        if self._surveying:
            return not self._surveying.is_done or self._conclude(self._surveying)
        if not self._compiling:
            if self._may_compile() or TranslationCache(self._layout, self._roms()).files():
                self.survey(_BRIEF)
        elif self._compiling.done():
            compiled, self._compiling = self._compiling, None
            if compiled.exception():
                self._compile_at = float("inf")  # the interpreter will do
            else:
                self.use(TranslationCache(self._layout, self._roms()).load(compiled.result()))
        return bool(self._surveying or self._compiling)

    def _conclude(self, surveying: Surveying) -> bool:
        """Gives whether there is more to wait for."""
        from rubberkey.compiler.translation.overlays import TranslationCache
        from rubberkey.compiler.translation.sites import covered, shares

        shelf, sites = TranslationCache(self._layout, self._roms()), surveying.sites()
        self.use(self.translation)
        if surveying.length == _THOROUGH:
            self._compile_at = 2 * self._busy  # so that compiling never takes longer than running has
            self._compiling = shelf.compile_meanwhile(sites)
            return self._compiling is not None
        running = shares(sites)
        share = covered(running, self.translation.marks) if self.translation else 0
        if share < 1 - _BETTER and (better := shelf.best(running, share + _BETTER)):
            self.use(better)
            share = covered(running, better.marks)
        if share < _ENOUGH and self._may_compile():
            self.survey(_THOROUGH)
        return self._surveying is not None

    def _may_compile(self) -> bool:
        if self._busy < self._compile_at:
            return False
        import multiprocessing

        busy, then = self._last_look
        return (
            process_time() >= _REPAYS  # and not only kept waiting by other processes
            and self._busy - busy >= _BUSY * (perf_counter() - then)
            and multiprocessing.parent_process() is None  # a pool's workers leave no processor idle
        )

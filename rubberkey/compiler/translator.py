"""Decides when a machine's hot code is translated, and swaps the result in.

A machine that has been busy for a while is surveyed for a moment, as it runs. If the cache has a
translation of what it is doing, that is used. If not, and it stays busy, one is compiled meanwhile.
Every build of a core gives the same results, so none of this is part of a machine's state.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from time import perf_counter, process_time
from typing import TYPE_CHECKING, Any

from rubberkey.compiler.native import native

if TYPE_CHECKING:
    from concurrent.futures import Future

    from rubberkey.compiler.overlays import Surveying, Translation

# In seconds that one machine has spent in compiled code.
_FIRST_LOOK = 0.25  # into the cache
_REPAYS = 5.0  # about what compiling takes
_LONGEST_PAUSE = 20.0  # between two looks
_NEXT_GLANCE = 0.02  # at a survey or a compiler that is under way

_BUSY = 0.25  # of the wall clock; play at a Spectrum's own speed is a hundredth of that
_BRIEF, _THOROUGH = 1_000_000, 30_000_000  # instructions in a survey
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
        self._run: Callable[[int], int] = native(layout, alongside).run
        self._last_look = 0.0, perf_counter()

    def enter(self, address: int) -> int:
        """The core's `run`."""
        started = perf_counter()
        result = self._run(address)
        self._busy += perf_counter() - started
        if self._busy > self._look_at:
            self._look()
        return result

    def use(self, translation: Translation | None) -> None:
        """It must be for the same core and ROM."""
        self._run = (translation.build if translation else native(self._layout)).run
        self.translation, self._surveying = translation, None

    def translate(self, rehearse: Callable[[Callable[[int], int]], None]) -> None:
        """Translate what `rehearse` runs through the entry that it is given, and use that from now on."""
        if is_on() and self._layout.TRANSLATES:
            from rubberkey.compiler import overlays

            surveying = overlays.Surveying(overlays.linked(self._layout), 1 << 31)
            rehearse(surveying.build.run)
            shelf = overlays.Shelf(self._layout, self._roms())
            self.use(shelf.load(shelf.compile(surveying.sites())))

    def _look(self) -> None:
        if not (is_on() and self._layout.TRANSLATES):
            self._look_at = self._busy + _LONGEST_PAUSE
            return
        from rubberkey.compiler import overlays

        self._look_at = self._busy + _NEXT_GLANCE
        if self._compiling:
            if not self._compiling.done():
                return
            compiled, self._compiling = self._compiling, None
            if compiled.exception():
                self._compile_at = float("inf")  # the interpreter will do
            else:
                self.use(overlays.Shelf(self._layout, self._roms()).load(compiled.result()))
        elif not self._surveying:
            if self._may_compile() or overlays.Shelf(self._layout, self._roms()).files():
                self._survey(_BRIEF)
                return
        elif not self._surveying.is_done or self._conclude(self._surveying):
            return
        self._look_at = self._busy + min(self._busy, _LONGEST_PAUSE)
        if self._busy < self._compile_at:
            self._look_at = min(self._look_at, self._compile_at)
        self._last_look = self._busy, perf_counter()

    def _survey(self, length: int) -> None:
        from rubberkey.compiler.overlays import Surveying, linked

        surveying = Surveying(linked(self._layout), length)
        self._run, self._surveying = surveying.build.run, surveying

    def _conclude(self, surveying: Surveying) -> bool:
        """Gives whether there is more to wait for."""
        from rubberkey.compiler.overlays import Shelf
        from rubberkey.compiler.sites import share

        shelf, sites = Shelf(self._layout, self._roms()), surveying.sites()
        self.use(self.translation)
        if surveying.length == _THOROUGH:
            self._compile_at = 2 * self._busy  # so that compiling never takes longer than running has
            self._compiling = shelf.compile_meanwhile(sites)
            return True
        covered = share(sites, self.translation.marks) if self.translation else 0
        if covered < 1 - _BETTER and (better := shelf.best(sites, covered + _BETTER)):
            self.use(better)
            covered = share(sites, better.marks)
        if covered < _ENOUGH and self._may_compile():
            self._survey(_THOROUGH)
        return self._surveying is not None

    def _may_compile(self) -> bool:
        import multiprocessing

        busy, then = self._last_look
        return (
            self._busy >= self._compile_at
            and process_time() >= _REPAYS  # and not only kept waiting by other processes
            and self._busy - busy >= _BUSY * (perf_counter() - then)
            and multiprocessing.parent_process() is None  # a pool's workers leave no processor idle
        )

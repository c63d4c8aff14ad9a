"""Copies of a core with other handlers in its table: to take a survey, or to run a translation."""

import ctypes
import marshal
import zlib
from types import SimpleNamespace
from typing import Any

from rubberkey.compiler import link_names
from rubberkey.compiler.hints import ENTRY
from rubberkey.compiler.native import link, object_files
from rubberkey.compiler.translation.sites import Site, hottest
from rubberkey.compiler.translation.survey import SLOTS, Survey


def linked(layout: Any, translated: bytes | None = None) -> SimpleNamespace:
    """A new copy of a core, with any object file of a translation in use."""
    build = link(layout, [*object_files(layout), *filter(None, [translated])])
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

    def sites(self, left_out: float = 0.001) -> list[Site]:
        """The hottest first, without the rarest, which make up that share of all that ran."""
        return hottest(self._survey, left_out)


class Translation:
    """A program's hot code, compiled. It has no state, so machines and threads can share it."""

    def __init__(self, layout: Any, stored: bytes) -> None:
        found, packed = marshal.loads(stored)
        self.marks = frozenset(found)
        self.build = linked(layout, zlib.decompress(packed))

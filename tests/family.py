"""Machines of every model, with their own ROMs or with one that only halts."""

import pytest

from rubberkey import Spectrum
from rubberkey.machine.options import is_available
from rubberkey_ula.models import MODELS
from tests.rig import start
from tests.support import missing

NEW_MODELS = ("16k", "plus2", "plus2a", "plus3", "pentagon", "tc2048", "ts2068")
_ROM_SIZES = {"plus2a": 0x10000, "plus3": 0x10000, "tc2048": 0x4000, "ts2068": 0x6000}


def need_rom(model):
    if not is_available(MODELS[model]):
        if model == "ts2068":
            pytest.skip("no package carries the TS2068's ROM (rubberkey roms)")
        missing(f"the ROM of the {model} is not installed (rubberkey roms)")


def booted(model, **options):
    need_rom(model)
    return Spectrum(model, **options)


def idle_rom(model):
    """Each 16K is DI; HALT, a handler that counts interrupts in IX, and then its own number."""
    start = bytes.fromhex("f3 76").ljust(0x38, b"\0") + bytes.fromhex("dd 23 fb c9")
    return b"".join(start.ljust(0x4000, bytes([number])) for number in range(4))[: _ROM_SIZES[model]]


def bare(model, code="00", *, t=0, at=0x8000, options=None, **registers):
    """As `rig`, but it needs no ROM from outside."""
    zx = Spectrum(model, idle_rom(model) if model in _ROM_SIZES else None, **options or {})
    zx._machine.core.halted = 0
    start(zx, code, t=t, at=at, **registers)
    return zx

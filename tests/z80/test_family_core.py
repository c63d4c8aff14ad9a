"""The core of the other models on every opcode. It has all of the 48K's devices, so it stands in for one."""

import pytest

from rubberkey import Spectrum
from rubberkey.core.cores import CORES, FamilyCore
from rubberkey_ula.models import MODELS
from tests.z80.differential import disagreements


@pytest.fixture
def zx(monkeypatch):
    monkeypatch.setitem(CORES, MODELS["48k"], CORES[MODELS["16k"]])
    zx = Spectrum(kempston=False)
    assert isinstance(zx._machine.core, FamilyCore)
    return zx


def test_plain(zx):
    assert disagreements(zx, seed=48) == {}


def test_instrumented(zx):
    zx.watch(0, "value > 255", length=0x10000, on="access")
    with zx.profile():
        assert disagreements(zx, seed=17) == {}

"""zexdoc and zexall, where RUBBERKEY_SUITES names their folder."""

import ctypes
import os
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from rubberkey.machine.cpm import CpmProgram
from rubberkey_z80.cpu import Cpu
from tests.support import rubberkey


def suite(name):
    if "RUBBERKEY_SUITES" not in os.environ:
        pytest.skip("RUBBERKEY_SUITES does not name the folder of zexdoc.com and zexall.com")
    return Path(os.environ["RUBBERKEY_SUITES"], name)


def state(machine):
    return (
        machine.clock,
        ctypes.string_at(ctypes.addressof(machine.core), ctypes.sizeof(Cpu)),
        machine.read(0, 0x10000),
    )


def test_every_group_of_zexdoc_passes():
    done = rubberkey("cpm", suite("zexdoc.com"))
    assert (done.returncode, done.stdout.count("  OK\n")) == (0, 67)
    assert "46,734,97" in done.stdout.splitlines()[-1]


def test_every_group_of_zexall_passes_with_and_without_translation_in_lock_step(monkeypatch):
    plain, quick, twin = (CpmProgram("zexall", suite("zexall.com").read_bytes()) for _ in range(3))

    def run_the_twin(enter):
        twin.machine.translator = SimpleNamespace(enter=enter)
        [*islice(twin.output(), 3)]

    with monkeypatch.context() as patch:
        patch.delenv("RUBBERKEY_TRANSLATE")
        quick.machine.translator = quick.machine.translator.translate(run_the_twin)
    assert quick.machine.translator.translation
    printed = b""
    for text, _ in zip(plain.output(), quick.output(), strict=True):
        printed += text
        assert state(quick.machine) == state(plain.machine)
    assert (printed.count(b"  OK\n"), plain.tstates // 10_000) == (67, 4_673_497)

"""When translation starts by itself. The clock is the test's own."""

import ctypes
import itertools
import os

import pytest

from rubberkey import Spectrum
from rubberkey.compiler import cache, child
from rubberkey.compiler.native import native
from rubberkey.compiler.translation import translator
from rubberkey.core.bare_z80 import BareZ80
from rubberkey.errors import Error
from rubberkey.frontends.cli import main
from rubberkey.machine import machine

LOOP, OTHER_LOOP = "3c 23 80 13 18 fa", "04 2b 81 c3 00 00"
TICK = 0.01  # seconds between two looks at the clock


class Rig:
    def __init__(self, code):
        self.cpu, self.translator = BareZ80(), translator.Translator(BareZ80)
        self.cpu.ula.memory[:6] = bytes.fromhex(code)

    def run(self, seconds, idling=0):
        for _ in range(round(seconds / TICK)):
            self.cpu.until = self.cpu.t + 20_000
            self.translator.enter(ctypes.addressof(self.cpu))
            for _ in range(idling):
                translator.perf_counter()
            if self.translator._compiling:
                self.translator._compiling.exception(timeout=600)
        return self.translator.translation


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    """Whether each compiler that has been started is idle."""
    native(BareZ80), Spectrum()
    started, real, clock = [], child.object_code, itertools.count(step=TICK)
    monkeypatch.delenv("RUBBERKEY_TRANSLATE")
    monkeypatch.setenv("RUBBERKEY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(translator, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(translator, "process_time", lambda: 1000)
    monkeypatch.setattr(translator, "_BRIEF", 1000)
    monkeypatch.setattr(translator, "_THOROUGH", 5000)
    monkeypatch.setattr(child, "object_code", lambda *job, idle: started.append(idle) or real(*job))
    return started


def test_a_long_run_compiles_once_and_the_next_finds_it_by_content(compiles):
    first = Rig(LOOP)
    assert not first.run(1.2) and not compiles
    assert first.run(2)
    first.run(60)
    assert compiles == [True]
    second = Rig(LOOP)
    assert second.run(0.5)
    assert not Rig(OTHER_LOOP).run(1.2)
    assert compiles == [True]

    (path,) = cache.folder().glob("Translation-*")
    path.write_bytes(path.read_bytes()[:-1])
    assert not Rig(LOOP).run(1.2)


def test_short_runs_add_up_and_the_next_process_has_basic_from_its_first_frame(compiles, request):
    request.addfinalizer(machine.shared_translator.cache_clear)
    machine.shared_translator.cache_clear()
    for _ in range(100):
        zx = Spectrum()
        zx.load(b"10 GO TO 10")
        for _ in range(10):
            zx.run(frames=1)
        if compiling := zx._machine.translator._compiling:
            compiling.result(timeout=600)
    assert compiles[0] is True and zx._machine.translator.translation
    machine.shared_translator.cache_clear()
    assert Spectrum()._machine.translator.translation


def test_machines_that_are_led_share_one_compiler(compiles):
    leader, follower = Rig(LOOP), Rig(LOOP)
    for _ in range(12):
        leader.translator.lead([follower.translator], 0)
        leader.run(1), follower.run(1)
    assert compiles == [True]
    assert leader.translator.translation and follower.translator.translation is leader.translator.translation


def test_neither_play_nor_a_worker_nor_a_switched_off_run_compiles(compiles, monkeypatch):
    Rig(LOOP).run(12, idling=20)
    with monkeypatch.context() as patch:
        patch.setattr("multiprocessing.parent_process", object)
        Rig(LOOP).run(12)
    with monkeypatch.context() as patch:
        patch.setattr(translator.Translator, "may_compile", False)
        Rig(LOOP).run(12)
    monkeypatch.setenv("RUBBERKEY_TRANSLATE", "0")
    Rig(LOOP).run(12)
    assert not compiles


def test_a_compiler_that_fails_is_not_noticed_or_tried_again(compiles, monkeypatch, capfd):
    def fail(*job, idle):
        compiles.append(idle)
        raise Error("no memory")

    monkeypatch.setattr(child, "object_code", fail)
    assert not Rig(LOOP).run(60)
    assert (compiles, *capfd.readouterr()) == ([True], "", "")


def test_the_last_used_translations_are_kept(compiles):
    for age, key in enumerate("abc", 1):
        cache.fetch("Translation", key, lambda: bytes(1000))
        os.utime(cache.folder() / f"Translation-{key}.bin", (2e9 - age, 2e9 - age))
    cache.bound("Translation", 2500)
    assert sorted(path.stem[-1] for path in cache.folder().glob("*.bin")) == ["a", "b"]


def test_the_command_refuses_a_cache_that_cannot_be_written(tmp_path, monkeypatch, capsys):
    (tmp_path / "cache").write_text("a file is in the way")
    monkeypatch.setenv("RUBBERKEY_CACHE", str(tmp_path / "cache"))
    assert main(["compile"]) == 2
    assert "the cache cannot be written" in capsys.readouterr().err

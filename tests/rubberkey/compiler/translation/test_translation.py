"""Translated code in lock-step with the interpreter: every byte of state, at any T-state."""

import ctypes
import itertools
import os
import random
from pathlib import Path

import pytest

from rubberkey import Spectrum
from rubberkey.compiler.translation import overlays, sites, store, translator
from rubberkey.core.bare_z80 import BareZ80
from rubberkey.machine import machine, storage
from rubberkey_z80 import effects
from tests import family
from tests.rig import out, start


@pytest.fixture(autouse=True)
def translating(monkeypatch):
    """Only when asked to."""
    monkeypatch.delenv("RUBBERKEY_TRANSLATE", raising=False)
    monkeypatch.setattr(translator.Translator, "_look_at", float("inf"))
    monkeypatch.setattr(store.TranslationCache, "of_rom", lambda _: None)
    yield
    machine.shared_translator.cache_clear()


def state(zx):
    return storage.dump(zx._machine.core)


def visible(zx):
    """All but the pointer to the recording, of which each machine has its own copy."""
    playback = zx._machine.core.playback
    data, playback.data = ctypes.cast(playback.data, ctypes.c_void_p).value, None
    found = state(zx)
    playback.data = ctypes.cast(data, ctypes.POINTER(ctypes.c_uint8))
    return found


def interpreted_share(zx, frames):
    """A survey counts only what goes through the interpreter's table."""
    counts = []
    for translation in zx._machine.translator.translation, None:
        twin = zx.fork()._machine
        build = overlays.linked(type(twin.core), translation and translation.build.objects[-1])
        surveying = overlays.Surveying(build, 1 << 40)
        twin.run_until(twin.clock + frames * twin.frame_length, enter=surveying.build.run)
        counts.append((1 << 40) - surveying._survey.left)
    return counts[0] / counts[1]


def random_loop(rng, at, length, paged):
    """It rewrites its own operands and opcodes, just ahead and behind, and may page itself away."""
    harmless = [
        (code[: found.length], found)
        for code in effects.each_slot().values()
        if (found := effects.examine(code, at)) and not (found.jumps or found.halts or found.writes_port)
    ]
    harmless = [code for code, found in harmless if not found.writes and not found.ports_read]
    harmless = [code for code in harmless if code[-3:-2] != b"\x31" and code[-1] not in (0xF9, 0x47)]
    code = bytearray(b"\x31" + (0x7F00).to_bytes(2, "little"))

    def word(offset):
        return (at + len(code) + offset).to_bytes(2, "little")

    while len(code) < length:
        filler = rng.choice(harmless)
        code += rng.choice(
            [
                filler,
                filler,
                filler,
                bytes([rng.choice([0x20, 0x28, 0x30, 0x38, 0x10]), len(filler)]) + filler,
                b"\x32" + word(4) + b"\xce\x00",  # the next instruction's operand
                b"\xce\x00\x32" + word(1),  # the last one's
                b"\xed\x5f\xe6\x38\xf6\x04\x32" + word(9) + b"\x04",  # the next opcode: INC of anything
                b"\xed\x5f\xe6\x01\x32" + word(8) + b"\x18\x00\x3c",  # a jump's distance
                b"\xe5\xcd" + word(6) + b"\x18\x03\x2c\xd8\xc9\xe1",
                b"\x21" + word(11) + b"\x11\x00\x58\x01\x03\x00\xed\xb0",
                b"\x21" + word(11) + b"\x11\x40\x58\x01\x30\x00\xed\xb8",  # long enough to be one copy
                b"\x32" + (0x4000 + rng.randrange(6912)).to_bytes(2, "little"),
                b"\xd3\xfe",
                b"\xdb\xff",
                b"\xed\x5f\xe6\x17\x01\xfd\x7f\xed\x79" if paged else b"\xfb",
            ]
        ).replace(b"\xed\x5f\xe6\x38", b"\xed\x5f\xe6\x28")  # but not of (HL)
    code += bytes.fromhex("11 50 00 1b 7a b3 20 fb")  # a delay that is long enough to skip
    code += bytes.fromhex("f3 f5 3e 40 ed 47 23 cb 47 3e be ed 47 f1 fb")  # a little snow
    return bytes(code + b"\xc3" + at.to_bytes(2, "little"))


def restless(model):
    """Three such loops that lead into each other, in contended, plain and paged memory."""
    rng, zx, homes = random.Random(model), family.booted(model), (0x6000, 0x9FC0, 0xC000)
    for at, following in zip(homes, (*homes[1:], homes[0]), strict=True):
        code = random_loop(rng, at, 160, model != "48k")[:-2] + following.to_bytes(2, "little")
        zx.memory[at : at + len(code)] = code
    if model != "48k":  # each bank has the same loop, but for some constants
        for bank in 0, 1, 3, 4, 6, 7:
            zx.memory.banks[bank][: len(code)] = code.replace(b"\xce\x00", bytes([0xCE, bank]))
        for bank in 2, 5:
            zx.memory.banks[bank][: len(code)] = code
    zx.memory[0xBE00:0xBF01] = b"\xbd" * 257
    zx.memory[0xBDBD:0xBDC0] = b"\xfb\xed\x4d"
    start(zx, "", at=homes[0], sp=0x7F00, i=0xBE, im=2, iff1=1, iff2=1)
    return zx


@pytest.mark.parametrize("model", ["48k", "128k", "plus3"])  # one of each core
def test_random_programs_that_rewrite_themselves_under_pokes_and_restores(model):
    plain, rng = restless(model), random.Random(1)
    quick = plain.fork()
    quick.translate(frames=40)
    assert state(quick) == state(plain)
    assert interpreted_share(quick, 20) < 0.5
    marks = plain.checkpoint(), quick.checkpoint()
    for number in range(3000):
        tstates, poke = rng.choice([1, 50, 700, 9000, 150_000]) + rng.randrange(40), rng.randbytes(1)
        address = rng.choice([0x6000, 0x9FC0, 0xC000]) + rng.randrange(170)
        for zx, mark in zip((plain, quick), marks, strict=True):
            if number % 10 == 0:
                zx.restore(mark)
            elif number % 10 > 6:
                zx.memory[address] = poke[0]
            zx.run(tstates=tstates)
        assert state(quick) == state(plain), number


@pytest.mark.parametrize("model", ["48k", "128k", "plus3"])
def test_words_on_the_stack_across_every_edge_of_memory(model):
    plain = family.booted(model)
    if model != "48k":
        out(plain, 0x7FFD, 0x11)  # so that the top bank does not follow bank 2
    # PUSH HL; CALL the RET; POP DE; PUSH DE; EX (SP),HL; ADD HL,DE; POP BC; JR back; RET
    start(plain, "e5 cd 0b 90 d1 d5 e3 19 c1 18 f5 c9", at=0x9000, sp=0xB000, hl=0x1234, iff1=0)
    quick = plain.fork()
    quick.translate(frames=2)
    assert interpreted_share(quick, 2) < 0.1
    marks = plain.checkpoint(), quick.checkpoint()
    for edge, offset in itertools.product(range(0, 0x10000, 0x2000), range(6)):
        for zx, mark in zip((plain, quick), marks, strict=True):
            zx.restore(mark)
            zx.registers.sp = edge + offset
            zx.run(tstates=20_000)
        assert state(quick) == state(plain), hex(edge + offset)


def test_basic_stops_at_the_same_statements_and_reports(monkeypatch):
    plain = Spectrum("128k")  # which goes between its two ROMs all the time
    plain.load(b"10 FOR n=1 TO 900: LET a=n: NEXT n: PRINT 1/0")
    quick = plain.fork()
    with monkeypatch.context() as patch:
        patch.setenv("RUBBERKEY_TRANSLATE", "0")
        quick.translate(frames=20)
    assert not quick._machine.translator.translation
    quick.translate(frames=20)
    quick = quick.fork()
    assert interpreted_share(quick, 20) < 0.1
    for _ in range(40):
        for zx in plain, quick:
            zx.run(frames=23)
        assert state(quick) == state(plain)
    assert quick._machine.report == (6, 10, 4)


def test_whole_recordings_of_real_games():
    if not (paths := sorted(Path(os.environ.get("RUBBERKEY_PROGRAMS", __file__)).glob("*.rzx"))):
        pytest.skip("RUBBERKEY_PROGRAMS does not name a folder with .rzx files, which no package carries")
    for path in paths:
        plain, quick = Spectrum(), Spectrum()
        for zx in plain, quick:
            zx.load(path)
        quick.translate(frames=5000)
        while not plain.replay.finished:
            for zx in plain, quick:
                zx.run(frames=50)
            assert visible(quick) == visible(plain), (path, plain.replay.frame)
        assert quick._machine.translator.translation and quick.replay.finished


def test_every_instruction():
    """Each is a block of its own, entered by a jump, and followed by HALTs."""
    rng, cpu, found = random.Random(2), BareZ80(), []
    memory = memoryview(cpu.ula.memory).cast("B")[:0x10000]
    memory[:] = b"\x76" * 0x10000
    for number, code in enumerate(effects.each_slot().values()):
        code = (
            code[:1] + code[1:].replace(b"\x55", rng.randbytes(1)) if code[1] != 0x55 or number % 2 else code
        )
        if examined := effects.examine(code, at := 0x8000 + 8 * number):
            memory[at : at + examined.length] = code[: examined.length]
            found.append(
                sites.Site(at, at, int.from_bytes(memory[at : at + 4], "little"), 0, (1, 0, 0, 0, 0))
            )
    cache = store.TranslationCache(BareZ80, ())
    builds = translator.native(BareZ80), cache.load(cache.compile(found)).build
    twin, used = BareZ80(stops_at_halt=True), BareZ80.ula.offset + type(cpu.ula).memory.offset + 0x10000
    for site in found * 4:
        memory[0x100:0x103] = b"\xc3" + site.address.to_bytes(2, "little")
        for name in "af", "bc", "de", "hl", "ix", "iy", "sp", "af_", "memptr":
            setattr(cpu, name, rng.randrange(0x10000))
        cpu.pc, cpu.until, ends = 0x100, 400, []
        for build in builds:
            ctypes.memmove(ctypes.addressof(twin), ctypes.addressof(cpu), used)
            build.run(ctypes.addressof(twin))
            ends.append(ctypes.string_at(ctypes.addressof(twin), used))
        assert ends[0] == ends[1], hex(site.code)

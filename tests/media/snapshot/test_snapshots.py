import gzip
import zlib
from dataclasses import replace

import pytest

from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from rubberkey_media.snapshot import szx
from rubberkey_media.snapshot.snapshot import CpuState
from tests.media import samples as s
from tests.support import shared

MODELS = ["48k", "128k"]
ODD_CPU = CpuState(
    *(0x1234, 0x2345, 0x4567, 0x3456, 0x8A9B, 0x5678, 0x6789, 0x789A),
    *(0xABCD, 0x5C3A, 0xBF00, 0x8000, 0x3F, 0x85, 1),
)


def converted(snapshot, extension):
    return formats.read(formats.write(snapshot, extension)[0])


def with_cpu(snapshot, **changes):
    return replace(snapshot, cpu=replace(snapshot.cpu, **changes))


def patched(data, at, *values):
    return data[:at] + bytes(values) + data[at + len(values) :]


@pytest.mark.parametrize(
    "name", ["clean48", "clean48-v1", "v1-byte12-255", "v1-no-end-marker", "v3-mode3", "v3-raw-page"]
)
def test_odd_48k_files(name):
    snapshot = formats.read(s.odd(f"{name}.z80"), "a.z80")
    assert (snapshot.model, snapshot.cpu, snapshot.border) == ("48k", ODD_CPU, 0)
    assert zlib.crc32(snapshot.ram) == 0x40FB1B0B


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(8))
def test_z80_round_trip(model, seed):
    snapshot = s.random_snapshot(seed, model)
    assert converted(snapshot, ".z80") == snapshot
    assert formats.write(snapshot, ".z80")[1] == []


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(8))
def test_szx_round_trip(model, seed):
    snapshot = replace(
        s.random_snapshot(seed, model),
        port_fe=seed * 4,
        kempston=[None, True, False][seed % 3],
        private=b"?" * seed,
    )
    flags = {"halted": bool(seed & 1), "after_ei": bool(seed & 2), "flags_set": bool(seed & 4)}
    snapshot = with_cpu(snapshot, memptr=seed * 999, **flags)
    assert converted(snapshot, ".szx") == snapshot


@pytest.mark.parametrize("paged", range(8))
def test_128k_sna_round_trip(paged):
    snapshot = replace(s.random_snapshot(paged, "128k"), port_7ffd=16 + paged)
    data, _ = formats.write(snapshot, ".sna")
    back = formats.read(data)
    assert len(data) == (147487 if paged in (2, 5) else 131103)
    assert (back.banks, back.port_7ffd, back.border) == (snapshot.banks, 16 + paged, snapshot.border)
    assert back.cpu == replace(snapshot.cpu, iff1=snapshot.cpu.iff2)


def test_a_48k_sna_keeps_pc_on_the_stack_and_says_so():
    snapshot = formats.read(s.odd("clean48.z80"))
    data, losses = formats.write(snapshot, ".sna")
    back = formats.read(data)
    assert (back.cpu, back.ram) == (ODD_CPU, patched(snapshot.ram, 0xBEFE - 0x4000, 0x00, 0x80))
    assert losses == ["the two bytes at 0xBEFE are lost, as a 48K .sna keeps PC there"]


@pytest.mark.parametrize("sp", [1, 2, 0x4001])
def test_a_48k_sna_cannot_be_written_with_the_stack_in_rom(sp):
    with pytest.raises(MediaError, match="in ROM"):
        formats.write(with_cpu(s.random_snapshot(1, "48k"), sp=sp), ".sna")


@pytest.mark.parametrize("extension", [".z80", ".sna"])
@pytest.mark.parametrize(
    ("iff1", "tstate", "pc"), [(True, 5000, 0x8000), (False, 0, 0x8000), (True, 3, 0x8001)]
)
def test_a_halted_cpu_goes_back_to_its_halt_unless_the_interrupt_has_come(extension, iff1, tstate, pc):
    snapshot = with_cpu(s.random_snapshot(1, "48k"), pc=0x8001, halted=True, iff1=iff1)
    assert converted(replace(snapshot, frame_tstate=tstate), extension).cpu.pc == pc


def test_sna_says_all_that_it_loses():
    snapshot = replace(s.random_snapshot(1, "128k"), private=b"x", issue=2)
    losses = formats.write(with_cpu(snapshot, iff1=False, iff2=True, after_ei=True), ".sna")[1]
    for word, loss in zip(["tape", "EI", "frame", "sound chip", "IFF1", "issue 2"], losses, strict=True):
        assert word in loss


def test_a_flag_or_a_number_names_the_model():
    small = formats.read(patched(s.odd("v3-missing-page.z80"), 37, 0x80))
    assert (small.model, small.warnings) == ("16k", ())
    plus_2 = formats.read(patched(s.odd("clean128.z80"), 34, 12))
    assert (plus_2.model, plus_2.warnings) == ("plus2", ())


def test_bad_snapshots_are_refused_with_the_cause():
    z80, chunks = s.odd("clean48.z80"), formats.write(s.random_snapshot(1, "128k"), ".szx")[0]
    for data, name, cause in [
        (z80[:20], "a.z80", "cut short"),
        (z80[:500], "a.z80", "cut short"),
        (s.odd("clean48-v1.z80")[:500], "a.z80", "cut short"),
        (patched(z80, 29, 3), "a.z80", "interrupt mode 3"),
        (patched(z80, 30, 99), "a.z80", "any known version"),
        (patched(z80, 34, 10), "a.z80", "the Scorpion is not a supported machine"),
        (patched(z80, 86, 20, 0), "a.z80", "cut short|missing|16K long"),
        (bytes(49178), "a.sna", "this has 49,178"),
        (bytes(49179), "a.sna", "in ROM"),
        (chunks[:-9], "", "cut short"),
        (chunks[:8], "", "no registers"),
        (chunks + bytes(8000), "", "more than 1,000 chunks"),
        (patched(chunks, 6, 13), "", "Pentagon 512"),
        (chunks + s.chunk(b"Z80R", b"short"), "", "Z80R chunk is too short"),
        (chunks + s.chunk(b"RAMP", b"\0\0\3abc"), "", "bank 3 is not 16K long"),
        (chunks + s.chunk(b"RAMP", b"\1\0\3" + zlib.compress(bytes(1 << 20))), "", "unpacks to more"),
    ]:
        with pytest.raises(MediaError, match=cause):
            formats.read(data, name)


def public(name):
    return shared(f"formats-public/{name}").read_bytes()


def test_libspectrums_snapshots():
    empty = formats.read(public("empty.z80"))
    for snapshot in empty, converted(empty, ".sna"):
        assert (snapshot.cpu.pc, snapshot.cpu.sp) == (0x1234, 0x8000)
    cpu = formats.read(public("empty.szx")).cpu
    assert (cpu.af, cpu.af_) == (0x1234, 0x5678)
    cpu = formats.read(public("random.szx")).cpu
    assert (cpu.pc, cpu.sp, cpu.iy, cpu.im) == (0xFFFF, 0xFF46, 0x5C3A, 1)


def test_libspectrums_chunks():
    def chunk(name):
        return szx.read_chunks(public(f"szx-chunks/{name}.szx"))

    assert chunk("Z80R").cpu == CpuState(
        *(0xC41F, 0x0306, 0x06E4, 0x0154, 0x6907, 0xE7DC, 0xC3D0, 0xDCCB, 0x8BA3, 0x1C13, 0xF86D, 0xC81E),
        *(0x19, 0x84, 2, True, False, 0xDC03, False, True, True),
    )
    assert chunk("Z80R").settings == {"frame_tstate": 40}
    assert chunk("SPCR").settings == {"port_fe": 0xFA, "port_7ffd": 0x6F, "port_1ffd": 0x28}
    assert chunk("KEYB").settings == {"issue": 2}
    assert chunk("JOY").settings == {"kempston": True}
    registers = bytes.fromhex("73 03 B1 00 BB 0C 19 0F 1E 07 11 71 6C 0A 2B 41")
    assert chunk("AY").settings == {"ay_selected": 8, "ay_registers": registers, "melodik": False}
    unpacked = szx.read_chunks(gzip.decompress(public("szx-chunks/RAMP-uncompressed.szx.gz")))
    assert chunk("RAMP").banks == unpacked.banks == {0: bytes(16384)}
    assert chunk("ZXPR").settings == {"printer": True}
    assert chunk("AMXM").settings == {"mouse": True}

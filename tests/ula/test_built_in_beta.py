"""The Pentagon's Beta 128 is there with no disk, if TR-DOS's ROM is found."""

import pytest

import rubberkey_roms as roms
from rubberkey import Spectrum
from rubberkey.machine import built_in_roms, options
from rubberkey_ula.models import MODELS

needs_tr_dos = pytest.mark.skipif(
    not built_in_roms.tr_dos(MODELS["pentagon"]), reason="no TR-DOS ROM is found"
)


@needs_tr_dos
def test_usr_15616_enters_tr_dos_even_from_a_snapshot_without_it(tmp_path):
    Spectrum("pentagon").save(tmp_path / "plain.z80")
    zx = Spectrum.open(tmp_path / "plain.z80")
    zx.type("RANDOMIZE USR 15616\n")
    zx.wait_for("TR-DOS")
    zx.save(tmp_path / "inside.szx")
    again = Spectrum.open(tmp_path / "inside.szx")
    zx.run(frames=20), again.run(frames=20)
    assert (repr(again.registers), again.memory[:]) == (repr(zx.registers), zx.memory[:])


@needs_tr_dos
def test_nmi_pages_it_in():
    zx = Spectrum("pentagon")
    zx.nmi()
    assert (zx.registers.pc, zx.memory[:0x4000]) == (0x66, roms.genuine(("trdos.rom",)))


def test_without_the_rom_a_pentagon_still_runs_and_opens_snapshots(tmp_path, monkeypatch):
    Spectrum("pentagon").save(tmp_path / "unused.szx")
    genuine = roms.genuine

    def all_but_tr_dos(names):
        if names == ("trdos.rom",):
            raise roms.RomError("not found")
        return genuine(names)

    monkeypatch.setattr(roms, "genuine", all_but_tr_dos)
    assert not options.MachineOptions("pentagon").board().tr_dos
    zx = Spectrum.open(tmp_path / "unused.szx")
    zx.type("PRINT 6*7\n")
    zx.wait_for("42")

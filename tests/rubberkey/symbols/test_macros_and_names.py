"""sjasmplus's macro and self-modifying labels, against its own .sym files; and SDCC's names for files."""

import re
import shutil

import pytest

from rubberkey import Spectrum
from rubberkey.symbols.table import Symbols
from tests.support import PROJECT

SJASMPLUS, SDCC = PROJECT / "tests/cases/protocols/sjasmplus", PROJECT / "tests/cases/protocols/sdcc"


@pytest.mark.parametrize(
    "name", ["smc.lst", "smc-lstlab.lst", "macro-label.lst", "more.lst", "more.sld", "more.l"]
)
def test_labels_are_the_assemblers_own(name):
    text = (SJASMPLUS / name.replace("-lstlab", "")).with_suffix(".sym").read_text()
    wanted = {label: int(value, 16) for label, value in re.findall(r"(\S+): EQU (\w+)", text)}
    assert Symbols().plus(SJASMPLUS / name).values == wanted


def test_a_macros_local_label_starts_no_routine():
    zx = Spectrum()
    zx.load_labels(SJASMPLUS / "macro-local.sld")
    zx.load(SJASMPLUS / "macro-local.bin", address="flash")
    zx.registers.pc = 0x8006
    assert zx.backtrace()[0].name == "flash" and list(zx.labels) == ["flash"]
    assert not any(">" in name for name in Symbols().plus(SJASMPLUS / "more.map").values)


@pytest.mark.parametrize("name", ["more.lst", "more.sld"])
def test_a_self_modifying_label_starts_no_routine(name):
    symbols = Symbols().plus(SJASMPLUS / name)
    assert symbols.before(symbols.values["game.back"], routine=True) == symbols.values["game.aside"]


@pytest.mark.parametrize("name", ["more.lst", "more.sld"])
def test_comments_are_told_from_text(name):
    found = [(comment.number, comment.text) for comment in Symbols().plus(SJASMPLUS / name).comments]
    assert found == [(24, "; not an ASSERTION, here"), (26, "; LOGPOINT it's here")]


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize("has_assembly_records", [True, False])
def test_a_c_file_keeps_its_hyphen(tmp_path, has_source, has_assembly_records):
    rows = (SDCC / "two-words.cdb").read_text().splitlines(keepends=True)
    (tmp_path / "a.cdb").write_text("".join(row for row in rows if has_assembly_records or "A$" not in row))
    if has_source:
        shutil.copy(SDCC / "two-words.c", tmp_path)
    symbols = Symbols().plus(tmp_path / "a.cdb")
    assert symbols.address("two-words.c:6") == 0x8001
    if has_source or has_assembly_records:
        assert {line.file for line in symbols.lines.all} == {str(tmp_path.resolve() / "two-words.c")}

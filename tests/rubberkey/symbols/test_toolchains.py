"""Real toolchains' files. Expected addresses and times are read off the sources beside them."""

import codecs
import io
import json
import subprocess
import sys

import pytest

from rubberkey import Error, MediaWarning, Spectrum
from rubberkey.frontends.cli import main
from tests.support import PROJECT, program

FILES = PROJECT / "tests/toolchains"
K_ASM = str((FILES / "banks/k.asm").resolve())


def loaded(snapshot, labels):
    zx = Spectrum()
    zx.load_labels(FILES / labels)
    zx.load(FILES / snapshot)
    return zx


@pytest.fixture
def monitor(monkeypatch, capsys):
    def obey(file, *commands):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(commands).encode())))
        assert main(["debug", str(FILES / file)]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return obey


@pytest.mark.filterwarnings("ignore:.*bank 7")
@pytest.mark.parametrize("labels", ["k.sld", "k.lst", "k.map", "k.l"])
def test_labels_know_their_bank(labels):
    zx = loaded("banks/k.sna", f"banks/{labels}")
    assert zx.call("level.unpack", sp=0xBF00).tstates == 7 + 13 + 7 + 13 * 200 - 5 + 10
    assert (zx.memory["level.count"], zx.memory["level.unpack+1"], zx.memory["music.play+1"]) == (3, 3, 1)
    assert zx.memory[0xC000] == 0  # bank 0 is back
    zx.keep_history()
    zx.break_at("level.unpack")
    zx.run(frames=1)
    assert zx.memory[0xC001] == 3
    assert [(frame.name.lower(), frame.bank) for frame in zx.backtrace()] == [
        ("level.unpack", 3),
        ("main", 2),
    ]
    assert (zx.last_write("music.tick").value, zx.last_write("music.tick").bank) == (1, 1)


@pytest.mark.parametrize("labels", ["k.sld", "k.lst"])
def test_source_lines(labels):
    zx = loaded("banks/k.sna", f"banks/{labels}")
    coverage = zx.coverage()
    with zx.break_at("k.asm:11"):
        zx.run(frames=1)
    lines = []
    for over in True, False, False, False, False, True, True, True:
        zx.step_line(over)
        lines.append(zx.backtrace()[0].line)
    assert lines == [12, 27, 28, 29, 13, 14, 15, 16] and zx.backtrace()[0].file == K_ASM
    ran = {**dict.fromkeys([*range(8, 16), 27, 28, 29, 35, 36, 37, 39], 1), 19: 2, 20: 2, 21: 2, 38: 200}
    assert coverage.counts == {K_ASM: ran | {16: 0, 17: 0, 18: 0}}
    with pytest.raises(Error, match="no code from line 40"):
        zx.break_at("k.asm:40")


def test_a_profile_tells_banks_apart():
    zx = loaded("banks/k.sna", "banks/k.sld")
    with zx.profile() as profile, zx.break_at("k.asm:16"):
        zx.run(frames=1)
    assert (profile.by_label["music.play"], profile.by_source[K_ASM, 38]) == ((30, 1), (2595, 200))
    assert (profile.by_location[3, 0xC000], profile.by_address[0xC000]) == ((7, 1), (14, 2))
    assert profile.by_function["main"].inclusive == profile.tstates
    assert "3:$C007 (level.unpack.wait)  DJNZ level.unpack.wait" in profile.table("address")


def test_a_bank_by_number():
    zx = loaded("banks/k.sna", "banks/k.sym")
    zx.load_labels({"far": "3:0xC000", "two": 2})
    zx.memory["1:0xC006"] = 9
    assert (zx.memory.banks[1][6], zx.memory.word("far"), zx.labels["two"]) == (9, 0x033E, 2)
    with zx.watch("3:$C00A"):
        assert zx.run(frames=1).hit.pc == 0xC002 and zx.registers.a == 3
    with pytest.raises(Error, match="no bank 3"):
        Spectrum().break_at("3:0xC000")


def test_a_format_that_cannot_tell_a_constant_says_so():
    with pytest.warns(MediaWarning, match=r"LIVES is taken as \$C003, but may be 3"):
        Spectrum().load_labels(FILES / "banks/e128.l")


def test_a_constant_is_no_code(capsys):
    main(["profile", f"{FILES}/pasmo/k.bin", "--address=32768", f"--labels={FILES}/pasmo/k.sym", "--json"])
    assert [row["label"] for row in json.loads(capsys.readouterr().out)["labels"]] == ["lp", "main"]


@pytest.mark.parametrize("labels", ["c.cdb", "c.noi", "c.map"])
def test_sdcc(labels):
    zx = loaded("sdcc/c.ihx", f"sdcc/{labels}")
    assert zx.call("_add3", hl=-5, de=2, stack=[1], sp=0xBF00).signed.de == -2
    zx.registers.pc = "_main"
    with zx.break_at("c.c:3"):
        zx.run(frames=1)
    assert [(frame.name, frame.pc) for frame in zx.backtrace()[:2]] == [("_add3", 0x8010), ("_main", 0x8038)]
    assert zx.step_out().pc == 0x803B


def test_c_as_it_is_compiled_today(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["volatile int n = 0;", "void never(void) {", "n = 9;", "}", "void main(void) {", "n = 2;"]
    (tmp_path / "a.c").write_text("\n".join([*rows, "while (n--)", "*(char *)0x5800 += 1;", "}", ""]))
    options = "-mz80 --debug --no-std-crt0 --code-loc 0x8000 --data-loc 0x9000 a.c"
    subprocess.run([program("sdcc"), *options.split()], check=True)
    assert main(["profile", "a.ihx", "--labels", "a.cdb", "--lcov", "a.info"]) == 0
    assert {"DA:3,0", "DA:6,1", "DA:8,2"} <= set((tmp_path / "a.info").read_text().split())


def test_z88dk_and_boriel():
    zx = Spectrum("128k")
    for name in "z88dk/old.map", "z88dk/dup.map", "boriel/b.map":
        zx.load_labels(FILES / name)
    names = "ACFAIL", "a_asm.loop", "b_asm.loop", "_score"
    assert [zx.labels[name] for name in names] == [0x8000, 0x8002, 0x8007, 0x92B8]
    assert str(zx.break_at("c.asm:1")) == "break at c.asm:1, 1:$C000 (_far)"
    with pytest.warns(MediaWarning, match="a_asm.loop or b_asm.loop"):
        zx.break_at("loop")
    zx.load_labels(b"__C_LINE_10_m_2ec = $9000 ; addr, local, , m_c, code_compiler, m.c::main::1::3:10")
    assert str(zx.break_at("m.c:9")).startswith("break at m.c:10, $9000")


@pytest.mark.parametrize("name", ["banks/k.sld", "banks/k.lst", "banks/k.map", "sdcc/c.map", "boriel/b.map"])
def test_files_as_windows_saves_them(name):
    text, found = (FILES / name).read_text().replace("\n", "\r\n"), []
    for data in (FILES / name).read_bytes(), codecs.BOM_UTF8 + text.encode(), text.encode("utf-16"):
        (zx := Spectrum()).load_labels(data)
        found.append(dict(zx.labels))
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (":0100000000FF\n:00000001FF", "in ROM"),
        (":018000000070\n", "line 1"),
        (":01800000007F\n", "cut short"),
    ],
)
def test_bad_intel_hex(tmp_path, text, problem):
    (tmp_path / "a.ihx").write_text(text)
    with pytest.raises(Error, match=problem):
        Spectrum().load(tmp_path / "a.ihx")


def test_no_control_code_comes_out_of_a_name(tmp_path):
    zx = Spectrum()
    zx.load_labels(b"; enough to be text\n" * 20 + b"a\x1b[2Jb EQU 8000h")
    zx.memory[0x8000] = 0xC9
    with zx.profile() as profile:
        zx.call(0x8000)
    assert "a?[2Jb" in profile.table() and "\x1b" not in profile.flame_graph()
    (coverage := zx.coverage()).merge({"a\nDA:1,1": {1: 1}})
    with pytest.raises(Error, match="LCOV cannot hold"):
        coverage.lcov()


def test_the_monitor_finds_symbols_and_shows_the_source(monitor):
    out = monitor(
        "banks/k.sna", "break level.unpack", "c", "print bank", "nextline", "where", "backline", "source"
    )
    assert "\n3 = $0003\n" in out and "k.asm:36  ld (count),a\n" in out
    assert "#1 $8011 in main at" in out and ">   35  unpack: ld a,3\n" in out


def test_the_monitor_pokes_a_character(monitor):
    assert monitor("stepping/s.sna", "set a=7", 'poke done "A"', "print peek(done)").startswith("65 ")


def test_a_crash_is_traced_in_one_command(monitor):
    out = monitor("bugs/g5.sna", "continue 230", "left")
    assert "went to $1234" in out and "RET" in out.splitlines()[-1] and "update+" in out.splitlines()[-1]

import io
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from rubberkey.frontends.cli import main
from rubberkey.frontends.monitor import shell
from rubberkey.frontends.monitor.session import COMMANDS
from tests.rubberkey.debug.assembly import write_game
from tests.support import PROJECT, PYTHONPATH, rubberkey

GAME = "game.bin --address main --labels game.sym"


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    write_game(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", PYTHONPATH)


@pytest.fixture
def monitor(capsys, monkeypatch):
    def run(script, arguments=GAME):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(script.replace(" | ", "\n").encode())))
        return main(["debug", *arguments.split()]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("s 3 | n", "HALT                 ; pause"),
        ("s 5 | out", "; pause"),
        ("b loop if b == 2 | c | p b", "Stopped by 1: break at $8025 (loop) if b == 2\n$8025"),
        ("u told | p hl/2", "21 = $0015"),
        ("u loop | u loop | p b", "5 = $0005"),
        ("w score if value | c", "$8017 (stores) wrote $2A over $00 at $803A (score)"),
        ("w read score-1 2 | c", "$8013 (told) read $00 from $803A (score)"),
        ("port write $FE if value == 2 | c", "wrote $02 to port $02FE"),
        ("c 9 | who score", "$7E was written over $54 by LD (score),A at $8017 (stores), in frame 4"),
        ("who 50000", "Nothing in the history"),
        ("c 9 | w score | rc | rc | m score 1", "$803A  2A "),
        ("s 2 | back 5", "This is the start of the history.\n$8000"),
        ("u told | trace 2", "DJNZ loop            af=0640 bc=0103 de=0007 hl=002A"),
        ("b 1 | b 2 | b loop | delete 1 2 | c | points", "T-state 943\n3: break at $8025 (loop); 1 hit\n"),
        ("b loop | delete | c 9", "BASIC reported 0 OK"),
        ("set hl=score af'=$1234 | poke hl 65 66 | m hl 2 | r", "af'=$1234"),
        ("poke score 65 66 | m score 2", "$803A  41 42" + " " * 44 + "AB\n"),
        ("d times 2", "times:\n  $8021  21 00 00     LD HL,$0000\n  $8024  47           LD B,A\n"),
        ("u times | stack 1", "$8013 (told)"),
        ("call times a=2 de=score frame_tstate=5 interrupts=0", "67 T-states"),
        ("profile on | u done | profile off | c 5 | profile label", "42   0.0%           3  times"),
        ("labels | nmi", "$803A  score\n$0066"),
        ("save a.z80 | reset | load a.z80", "LD HL,score"),
        ('load "game.bin" 40000 | # a remark |  | d 40000 1', "LD HL,score"),
        (r"reset | type PRINT 6*7\n | screen", "\n42\n"),
        (r'reset | type "PRINT \"a\";1\n" | wait "0 OK" | screen', "\na1\n"),
        (r"""reset | type 'PRINT ' | type "a";"b" | type \n | wait '0 OK' | screen""", "\nab\n"),
        ("load b-jack | line 650 | wait D-DEAL | press d | c | v total | l 650 1", "total = 0\n> 650 BEEP"),
        (
            "load b-jack | wait D-DEAL | hold d | wait S-STICK | release | coverage a.info",
            "lines have run; not yet",
        ),
        ("help watch | help expressions", "dpeek(sp)"),
        ("quit | nonsense", ""),
    ],
)
def test_commands(monitor, script, shown):
    status, out, err = monitor(script)
    assert (status, err) == (0, "") and shown in out, out


def test_the_help_and_the_manual_have_every_command(monitor):
    out, manual = monitor("help")[1], (PROJECT / "docs" / "debugging.md").read_text()
    for name in {command.names[0] for command in COMMANDS.values()}:
        assert f"\n  {name}" in out and f"`{name}" in manual


@pytest.mark.parametrize(
    ("line", "status", "problem"),
    [
        ("braek", 2, "is it break?"),
        ("break", 2, "usage: break ADDRESS"),
        ("break 1 if", 2, "missing"),
        ("step 1 2", 2, "usage"),
        ("watch", 2, "give an address"),
        ("poke 5 1", 2, "ROM"),
        ("poke 65535 1 2", 2, "do not fit"),
        ("set a=256", 2, "from 0 to 255"),
        ("delete 1", 2, "no point 1"),
        ("profile", 2, "profile on"),
        ("load nothing.tap", 2, "no such file"),
        ("until stuck", 1, "did not come"),
    ],
)
def test_a_script_ends_at_its_first_failure(monitor, line, status, problem):
    result, out, err = monitor(f"p 1 | {line} | p 2", f"{GAME} --timeout 20")
    assert (result, out) == (status, "1 = $0001\n")
    assert err.startswith("rubberkey: line 2: ") and problem in err and err.count("\n") == 1


def test_a_real_pipe():
    done = rubberkey("debug", *GAME.split(), input="until told\nprint hl\n")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "42 = $002A")


class Terminal:
    def __init__(self, home):
        pty = pytest.importorskip("pty")
        self.master, slave = pty.openpty()
        environment = os.environ | {"XDG_STATE_HOME": str(home), "TERM": "dumb", "INPUTRC": os.devnull}
        command = [sys.executable, "-m", "rubberkey", "debug", *GAME.split()]
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=environment)
        os.close(slave)
        self.read_to(shell.PROMPT)

    def read_to(self, end):
        seen = ""
        while not seen.endswith(end):
            assert select.select([self.master], [], [], 300)[0], seen
            seen += os.read(self.master, 1).decode()
        return seen

    def enter(self, keys):
        os.write(self.master, f"{keys}\r".encode())
        return self.read_to(f"\n{shell.PROMPT}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


@pytest.mark.skipif(sys.platform != "linux", reason="the history's folder is chosen by XDG_STATE_HOME")
def test_at_a_terminal(tmp_path):
    with Terminal(tmp_path) as terminal:
        assert "break at $8025 (loop)" in terminal.enter("bre\t tim\t+lo\t-times")
        assert "LD (HL),$00" in terminal.enter("step")
        assert "LD C,$03" in terminal.enter("")
        assert "no command" in terminal.enter("nonsense")
        assert "score" in terminal.enter("load game.b\t 40000") + terminal.enter("d 40000 1")
        terminal.enter("delete")
        assert "42 = " in terminal.enter("print 6*7")
        os.write(terminal.master, b"\x04")
        assert terminal.process.wait(300) == 0
    assert Path(tmp_path, "rubberkey", "monitor-history").exists()
    with Terminal(tmp_path) as terminal:
        assert "42 = " in terminal.enter("\x10")  # Ctrl-P, which the up arrow also is

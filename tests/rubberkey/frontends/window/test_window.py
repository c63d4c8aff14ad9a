"""The real command on a real X server."""

import os
import shlex
import signal
import subprocess
from contextlib import closing

import numpy as np
import pytest

from rubberkey import Spectrum
from tests.rubberkey.frontends.window import siren
from tests.rubberkey.frontends.window.desktop import Desktop, Window, private_environment, until
from tests.support import program, rubberkey

SYMBOLS = "\"+<>-=*/;:,.?!#$%&'()_@[]{}~|\\Zy"


def seed_left(home):
    zx = Spectrum()
    zx.load(max(home.glob(".local/share/rubberkey/programs/bundled-b-jack/*.szx"), key=os.path.getmtime))
    return zx.memory[23670:23672]


def test_alone_it_plays_b_jack_centred_and_exact(play):
    window = play("--seed", 7)
    assert window.box == (320, 160, 640, 480)
    window.shows("D-DEAL")
    window.key("d")
    zx = Spectrum()
    zx.load("b-jack", seed=7)
    zx.wait_for("D-DEAL")
    zx.press("d")
    zx.run(frames=300)
    window.until(lambda: np.array_equal(window.pixels, zx.screen.pixels.repeat(2, 0).repeat(2, 1)))


def test_each_launch_has_fresh_cards(play, tmp_path):
    seeds = set()
    for _ in range(3):  # two may agree by chance
        assert play().close() == 0
        seeds.add(seed_left(tmp_path))
        if len(seeds) > 1:
            break
    assert len(seeds) > 1


@pytest.mark.parametrize("layout", ["us", "de", "fr"])
def test_symbols_are_typed_on_any_layout(desktop, play, layout):
    desktop.run("setxkbmap", layout)
    try:
        window = play("--basic")
        window.type(f"e{SYMBOLS}1")
        window.until(lambda: f"REM {SYMBOLS}1" in window.text.replace("\n", ""))
    finally:
        desktop.run("setxkbmap", "us")


def test_editing_paste_and_break(desktop, play):
    window = play("--basic")
    window.type("p139")
    window.key("BackSpace", "Left", "2", "Return")
    window.shows("123\n")
    command = [program("xclip"), "-quiet", "-selection", "clipboard"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=desktop.environment, stdin=subprocess.PIPE, **quiet) as owner:
        try:
            owner.stdin.write('10 PRINT "£";6*7\n20 GO TO 20\nRUN\n'.encode())
            owner.stdin.close()
            until(lambda: "RUN" in desktop.run("xclip", "-o", "-selection", "clipboard"))
            window.key("ctrl+v")
            window.shows("£42")
        finally:
            owner.terminate()
    window.until(lambda: window.key("Escape") or "BREAK into program" in window.text)


def test_raw_keys_and_losing_focus(desktop, play, tmp_path):
    (tmp_path / "rows.bas").write_text('10 PRINT AT 0,0;191-IN 65278;" ";191-IN 32766;" .": GO TO 10')
    window = play("rows.bas", "--keys", "raw")
    try:
        desktop.xdotool("keydown", "Shift_L", "keydown", "x", "keydown", "Control_L")
        window.shows("5 2 .")
        root = desktop.run("xwininfo", "-root").split()[3]
        desktop.xdotool("windowfocus", root)
        window.shows("0 0 .")
    finally:
        desktop.xdotool("keyup", "Shift_L", "keyup", "x", "keyup", "Control_L")


def test_held_keys_stay_down_while_the_host_repeats_them(desktop, play, tmp_path):
    listing = '10 IF INKEY$="" THEN GO TO 10\n20 FOR n=1 TO 150: IF INKEY$="q" THEN NEXT n\n30 PRINT "n=";n'
    (tmp_path / "held.bas").write_text(listing)
    window = play("held.bas")
    desktop.xdotool("keydown", "q")
    try:
        window.shows("n=")
    finally:
        desktop.xdotool("keyup", "q")
    window.shows("n=151")
    desktop.xdotool("keydown", "F6")
    try:
        window.until(lambda: "n=" not in window.text)
    finally:
        desktop.xdotool("keyup", "F6")


def test_every_view_opens_and_the_keyboard_can_be_clicked(play):
    window = play("--basic", "--scale", 3)
    for number, key in enumerate(["F1", "F2", "F3", "F4", "F10", "shift+F11"]):
        window.key(key)
        window.until(lambda x=240 + 104 * number: tuple(window.pixels[5, x]) == (44, 188, 232))  # its tab
    window.click(240, 17)
    window.click(860, 550)  # PRINT
    window.click(722, 654)  # PI
    window.click(898, 610)  # ENTER
    window.click(888, 17)
    window.shows("3.1415927")


def test_resizing_keeps_whole_pixels_in_the_middle(desktop, play):
    window = play("--basic")
    desktop.xdotool("windowmove", window.id, 0, 0, "windowsize", "--sync", window.id, 1100, 790)
    assert window.measure() == (0, 0, 1100, 790)
    picture = Spectrum().screen.pixels.repeat(3, 0).repeat(3, 1)
    window.until(lambda: np.array_equal(window.pixels, np.pad(picture, ((35, 35), (70, 70), (0, 0)))))


def test_full_screen_and_the_close_button(tmp_path):
    """Both take a window manager."""
    with closing(Desktop(tmp_path)) as desktop:
        environment = private_environment(tmp_path) | {"DISPLAY": desktop.name}
        command = [program("openbox"), "--sm-disable", "--startup", f"touch '{tmp_path}/managed'"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as manager:
            try:
                until((tmp_path / "managed").exists)
                with closing(Window(desktop, tmp_path, "--basic")) as window:
                    window.appear().key("F11")
                    window.until(lambda: window.measure() == (0, 0, 1280, 800))
                    window.type("p77\n")
                    window.shows("77\n")
                    window.key("alt+Return")
                    window.until(lambda: window.measure()[2:] == (640, 480))
                    window.key("alt+F4")
                    assert window.process.wait(60) == 0
                    assert "--resume" in window.log
            finally:
                manager.kill()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_what_resume_opens(play, how):
    window = play("--basic")
    window.type("10ework\n")
    window.shows("10>REM work")
    assert window.close(how) == 0
    play("--resume").shows("10>REM work")


def test_watch_reloads_and_outlives_a_bad_build(play, tmp_path):
    def assemble(letter):
        source = f"org 32768\nld a,2\ncall 5633\nrept 5\nld a,'{letter}'\nrst 16\nendm\njr $\nend 32768\n"
        (tmp_path / "a.asm").write_text(source)
        subprocess.run([program("pasmo"), "--tapbas", "a.asm", "a.tap"], cwd=tmp_path, check=True)

    assemble("x")
    window = play("a.tap", "--watch")
    window.shows("xxxxx")
    (tmp_path / "a.tap").write_bytes(b"\x01")
    window.says("a.tap: ")
    assert "xxxxx" in window.text
    assemble("y")
    window.shows("yyyyy")


def test_the_sound_is_the_machines_own(desktop, tmp_path):
    assert siren.measure(desktop, tmp_path, 3).exact_share > 0.5  # all of it, unless the host is overloaded


def test_a_sound_device_that_fails_means_silence(play):
    window = play(SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE=".")
    window.key("Page_Up")
    window.says("there is no sound device")
    window.shows("D-DEAL")


def test_the_first_start_says_that_it_compiles_and_can_be_closed(desktop, tmp_path):
    with closing(Window(desktop, tmp_path, RUBBERKEY_CACHE=str(tmp_path / "cache"))) as window:
        window.appear("Compiling")
        first = window.pixels
        window.until(lambda: not np.array_equal(window.pixels, first))
        assert window.close() == 0
        assert "compiling" in window.log
        assert "Traceback" not in window.log


@pytest.mark.parametrize("variables", [{}, {"SDL_VIDEODRIVER": "offscreen"}, {"SDL_VIDEODRIVER": "x11"}])
def test_with_no_display_it_prints_the_screen_and_how_to_go_on(tmp_path, variables):
    environment = private_environment(tmp_path) | variables
    done = rubberkey(env=environment)
    assert done.returncode == 0
    assert "no display" in done.stderr
    assert "D-DEAL" in done.stdout
    again = rubberkey(*shlex.split(done.stdout.splitlines()[-1])[1:], env=environment)
    assert again.stdout.splitlines() == done.stdout.splitlines()[:24]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("none.tap", "none.tap: no such file"),
        ("--resume", "nothing to resume"),
        ("--watch", "--watch needs a FILE"),
        ("--basic b-jack", "--basic"),
        ("--rom none.rom", "none.rom"),
    ],
)
def test_bad_usage_is_one_line(tmp_path, words, cause):
    done = rubberkey(*words.split(), env=private_environment(tmp_path), cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr

"""A private X server, and the real window on it, seen through the server's frame buffer."""

import os
import re
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache

import numpy as np
import pytest

import rubberkey_roms as roms
from tests.support import PYTHONPATH, program

PATIENCE = 180  # seconds; a first start compiles


def needs_x():
    if sys.platform != "linux":
        pytest.skip("this drives the window through an X server, or relies on there being no display")


def until(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"it never happened\n{describe()}"
        time.sleep(0.02)
    return result


def private_environment(home):
    """Folders of its own, no display and no sound, but the usual compiled code."""
    from rubberkey.compiler.cache import folder

    needs_x()
    shared = ("XDG_", "SDL_", "DISPLAY", "WAYLAND_", "XMODIFIERS", "DBUS_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(shared)}
    own = {"HOME": str(home), "RUBBERKEY_CACHE": str(folder()), "SDL_AUDIODRIVER": "dummy"}
    return environment | own | {"PYTHONPATH": PYTHONPATH, "LC_ALL": "C.UTF-8"}


class Desktop:
    def __init__(self, folder, size=(1280, 800)):
        needs_x()
        self.size = width, height = size
        options = f"-displayfd 1 -screen 0 {width}x{height}x24 -nolisten tcp -noreset -nocursor -fbdir"
        self._server = subprocess.Popen(
            [program("Xvfb"), *options.split(), folder], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.name = f":{int(self._server.stdout.readline())}"
        self.environment = os.environ | {"DISPLAY": self.name, "LC_ALL": "C.UTF-8"}
        dump = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")  # in xwd's format
        header = struct.unpack(">25I", dump[:100])
        self.pixels = dump[header[0] + 12 * header[19] :].reshape(height, width, 4)[:, :, 2::-1]

    def run(self, name, *words):
        command = [program(name), *map(str, words)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=False
        ).stdout

    def xdotool(self, *words):
        return self.run("xdotool", *words)

    def close(self):
        self._server.terminate()
        self._server.communicate()


class Window:
    def __init__(self, desktop, home, *words, **variables):
        self.desktop, self._log = desktop, home / f"window-{time.monotonic_ns()}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "rubberkey", *map(str, words)],
                env=private_environment(home) | {"DISPLAY": desktop.name} | variables,
                cwd=home,
                stdin=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )

    def appear(self, title="Rubberkey (48|128)K"):
        """By default, until the title names a model, as it does once the machine runs."""
        listed = re.compile(rf'(0x\w+) "[^"]*{title}[^"]*": ')
        self.id = self.until(lambda: listed.search(self.desktop.run("xwininfo", "-root", "-tree")))[1]
        self.desktop.xdotool("mousemove", 0, 0, "windowfocus", "--sync", self.id)
        self.measure()
        return self

    def measure(self):
        facts = self.desktop.run("xwininfo", "-id", self.id)
        names = "Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"
        self.box = tuple(int(re.search(rf"{name}: +(\S+)", facts)[1]) for name in names)
        return self.box

    @property
    def log(self):
        return self._log.read_text()

    def until(self, condition):
        def alive_and_done():
            has_ended = self.process.poll() is not None
            result = condition()
            assert result or not has_ended, f"the window has gone\n{self.log}"
            return result

        return until(alive_and_done, lambda: f"{self.log}\n{self.text if hasattr(self, 'box') else ''}")

    def says(self, words, times=1):
        self.until(lambda: self.log.count(words) >= times)

    def shows(self, words):
        self.until(lambda: words in self.text)

    def key(self, *names):
        self.desktop.xdotool("key", *names)

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 30, "--", text.replace("\n", "\r"))

    def click(self, x, y):
        """In the units of the views' 960 x 720 page."""
        scale = self.box[2] / 960
        self.desktop.xdotool("mousemove", "--window", self.id, round(x * scale), round(y * scale), "click", 1)

    @property
    def pixels(self):
        x, y, width, height = self.box
        return np.array(self.desktop.pixels[y : y + height, x : x + width])

    @property
    def text(self):
        """The Spectrum's screen, read from the window's pixels with the ROM's font."""
        pixels = self.pixels
        height, width, _ = pixels.shape
        scale = min(width // 320, height // 240)
        paper = pixels[height // 2 - 96 * scale :: scale, width // 2 - 128 * scale :: scale][:192, :256]
        cells = paper.reshape(24, 8, 32, 8, 3).swapaxes(1, 2)
        ink = (cells != cells[:, :, :1, :1]).any(axis=4)
        shapes = np.packbits(ink, axis=3).reshape(24, 32, 8)
        return "\n".join(
            "".join(_font().get(bytes(cell), "\ufffd") for cell in row).rstrip() for row in shapes
        )

    @property
    def processor_seconds(self):
        with open(f"/proc/{self.process.pid}/stat") as status:
            return sum(map(int, status.read().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")

    def close(self, how=signal.SIGTERM):
        if self.process.stdin.closed:
            return self.process.returncode
        self.process.send_signal(how)
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            with suppress(ProcessLookupError):  # and a compiler that it may have started
                os.killpg(self.process.pid, signal.SIGKILL)
        return self.process.returncode


@cache
def _font():
    glyphs = roms.genuine(("48.rom",))[-768:]
    signs = [chr(code) for code in range(32, 128)]
    signs[0x60 - 32], signs[0x7F - 32] = "£", "©"
    return {glyphs[8 * number : 8 * number + 8]: sign for number, sign in enumerate(signs)}

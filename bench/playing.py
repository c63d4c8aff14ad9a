"""The window's share of a core with each look, its library, and its sound under load. Needs Xvfb and xdotool.

python -m bench.playing [--seconds 60]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from rubberkey import Spectrum
from tests.rubberkey.frontends.window import siren
from tests.rubberkey.frontends.window.desktop import Desktop, Window

_SHORT = 10  # seconds
_FILES = 10_000
# Every row of the picture changes in every frame: HALT / INC A / AND 23 / OUT (254),A / JR back.
_FLICKER = bytes([0x76, 0x3C, 0xE6, 0x17, 0xD3, 0xFE, 0x18, 0xF8])
_LOOKS = {
    "sharp, 960 x 720": ({}, (960, 720)),
    "fitted, 1000 x 750": ({"size": "fit"}, (1000, 750)),
    "blended, 960 x 720": ({"blending": "on"}, (960, 720)),
    "CRT, 960 x 720": ({"look": "crt"}, (960, 720)),
    "CRT fitted, 1440 x 1080": ({"look": "crt", "size": "fit"}, (1440, 1080)),
}


def _share(desktop: Desktop, home: Path, look: str, source: str) -> float:
    settings, size = _LOOKS[look]
    (home / ".config/rubberkey").mkdir(parents=True, exist_ok=True)
    (home / ".config/rubberkey/settings.json").write_text(json.dumps(settings))
    with closing(
        Window(desktop, home, source, SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE=os.devnull)
    ) as window:
        desktop.xdotool("windowsize", "--sync", window.appear().id, *size)
        time.sleep(4)  # for the greeting to go
        started, used = time.monotonic(), window.processor_seconds
        for second in range(_SHORT):
            window.key("dts"[second % 3])
            time.sleep(1)
        return (window.processor_seconds - used) / (time.monotonic() - started)


def shares(desktop: Desktop, home: Path) -> None:
    zx = Spectrum()
    zx.load(_FLICKER, address=32768)
    zx.registers.pc = 32768
    zx.save(home / "flicker.szx")
    print(f"{'Share of one core, with sound':<32}{'B-Jack':>8}{'every row redrawn':>20}")
    for look in _LOOKS:
        usual, worst = (_share(desktop, home, look, source) for source in ("b-jack", "flicker.szx"))
        print(f"{look:<32}{usual:>8.1%}{worst:>20.1%}", flush=True)


def library(desktop: Desktop, home: Path) -> None:
    """From a key to the change in the X server's frame buffer, while pictures are being made."""
    (home / "many").mkdir()
    for number in range(_FILES):
        (home / f"many/game {number}.bas").write_text(f"10 BORDER {number % 8}: PRINT {number}: PAUSE 0")
    print(f"\nThe library, with {_FILES:,} files; milliseconds, of which xdotool takes the first row")
    with closing(Window(desktop, home, "many/game 0.bas", "--scale", 3)) as window:
        window.appear()
        x, y, _, _ = window.box
        # The count of programs and the search, and the names under the first row of pictures.
        parts = (
            desktop.pixels[y + 100 : y + 120, x + 540 : x + 900],
            desktop.pixels[y + 280 : y + 296, x : x + 900],
        )
        steps = {
            "no key": ["Shift_L"] * 5,
            "opening": ["F2"],
            "a page down": ["Next"] * 30,
            "searching": [*"gam"],
        }
        for step, names in steps.items():
            delays = []
            for name in names:
                time.sleep(0.3)
                before, started = [np.array(part) for part in parts], time.monotonic()
                desktop.xdotool("key", "--delay", 0, name)
                while step != "no key" and all(map(np.array_equal, parts, before)):
                    assert time.monotonic() < started + 10, f"{step} changed nothing"
                    time.sleep(0.001)
                delays.append(1000 * (time.monotonic() - started))
            print(f"  {step:<14}median {np.median(delays):4.0f}, worst {max(delays):4.0f}", flush=True)


def sound(desktop: Desktop, home: Path, seconds: float) -> None:
    print("\nbusy processes  seconds  breaks     exact  lag ms   max")
    for busy in 0, 2 * (os.cpu_count() or 1), 4 * (os.cpu_count() or 1):
        with ExitStack() as spinners:
            for _ in range(busy):
                spinner = spinners.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
                spinners.callback(spinner.kill)
            got = siren.measure(desktop, home, seconds)
        lag = f"{np.median(got.lags) * 1000:>8.0f}{got.lags.max() * 1000:>6.0f}"
        print(f"{busy:>14}{seconds:>9.0f}{got.breaks:>8}{got.exact_share:>10.3%}{lag}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="the length of each run with sound")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as name, closing(Desktop(home := Path(name), (1920, 1200))) as desktop:
        shares(desktop, home)
        (home / ".config/rubberkey/settings.json").unlink()
        library(desktop, home)
        sound(desktop, home, seconds)


if __name__ == "__main__":
    main()

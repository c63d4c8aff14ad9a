"""The window's speed, sound and share of a core, measured from outside. Needs Xvfb and xdotool.

python -m bench.window [--seconds 600]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from rubberkey import Spectrum
from tests.rubberkey.frontends.window import siren
from tests.rubberkey.frontends.window.desktop import Desktop, Window

_FRAMES_A_SECOND = 3_500_000 / 69_888
_SHORT = 20  # seconds
# Every row of the picture changes in every frame: HALT / INC A / AND 23 / OUT (254),A / JR back.
_FLICKER = bytes([0x76, 0x3C, 0xE6, 0x17, 0xD3, 0xFE, 0x18, 0xF8])


@contextmanager
def _busy_cores(count: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def _sound(desktop: Desktop, home: Path, seconds: float, busy: int) -> None:
    with _busy_cores(busy):
        got = siren.measure(desktop, home, seconds)
    lags, tenth = got.lags * 1000, max(len(got.lags) // 10, 1)
    drift = np.median(lags[-tenth:]) - np.median(lags[:tenth])
    speed = got.frames_a_second / _FRAMES_A_SECOND / (got.device_rate / siren.RATE)
    print(
        f"{busy:>10}{seconds:>9.0f}{got.breaks:>8}{got.exact_share:>10.3%}"
        f"{np.median(lags):>8.0f}{np.percentile(lags, 99):>6.0f}{lags.max():>6.0f}"
        f"{drift:>+10.1f}{speed:>16.4f}",
        flush=True,
    )


def _share(desktop: Desktop, home: Path, *words: object, keys: str = "") -> float:
    window, _ = siren.capturing(desktop, home, *words)
    with closing(window):
        window.appear()
        started, used = time.monotonic(), window.processor_seconds
        for second in range(_SHORT):
            if keys:
                window.key(keys[second % len(keys)])
            time.sleep(1)
        return (window.processor_seconds - used) / (time.monotonic() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="the length of each run with sound")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as name, closing(Desktop(home := Path(name), (1920, 1080))) as desktop:
        with closing(Window(desktop, home, siren.snapshot(home))) as window:
            rate = siren.frames_a_second(siren.watch(window.appear(), _SHORT)[0])
        print(f"No sound device: {rate:.3f} frames a second, {rate / _FRAMES_A_SECOND:.4f} of the machine's")

        zx = Spectrum()
        zx.load(_FLICKER, address=32768)
        zx.registers.pc = 32768
        zx.save(home / "flicker.szx")
        print("\nShare of one core, at 960 x 720 with sound")
        print(f"  B-Jack, a key a second       {_share(desktop, home, keys='dts'):.1%}")
        print(f"  every row redrawn each frame {_share(desktop, home, 'flicker.szx'):.1%}")

        print("\nbusy cores  seconds  breaks     exact  lag ms   99%   max  drift ms  speed / device")
        for busy in 0, 1:
            _sound(desktop, home, seconds, busy)


if __name__ == "__main__":
    main()

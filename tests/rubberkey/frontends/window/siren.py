"""Measures the window from outside, with a program whose border and pitch change together.

The picture is timed in the X server's frame buffer, and the sound in the file of SDL's disk driver.
"""

import json
import time
from typing import NamedTuple

import numpy as np

from rubberkey import Spectrum
from tests.rubberkey.frontends.window.desktop import Window

RATE, FRAMES_A_CHANGE = 44100, 32
# fmt: off
_CODE = bytes([
    0x79, 0xEE, 0x10, 0x4F,  # loop: LD A,C / XOR 16 / LD C,A
    0x3A, 0x78, 0x5C,        # LD A,(FRAMES)
    0xE6, 0x20,              # AND 32
    0x06, 100,               # LD B,100
    0x28, 0x04,              # JR Z,out
    0x06, 200, 0x3E, 0x02,   # LD B,200 / LD A,red
    0xB1, 0xD3, 0xFE,        # out: OR C / OUT (254),A
    0x10, 0xFE, 0x18, 0xE8,  # DJNZ $ / JR loop
])
# fmt: on
_LOW_PITCH = 29  # samples in half a wave, at least
_STRETCH = 2000  # samples, which are enough to tell one place in the tone from another


class Measured(NamedTuple):
    frames_a_second: float
    device_rate: float  # samples a second; the disk driver sleeps, and so runs slow
    lags: np.ndarray  # seconds from each change of border to the device taking the change of pitch
    breaks: int  # gaps, skips and clicks
    exact_share: float  # of the samples, that are the machine's own and in order
    core_share: float


def snapshot(folder):
    zx = Spectrum()
    zx.memory[23672:23675] = bytes(3)
    zx.load(_CODE, address=32768)
    zx.registers.pc, zx.registers.c = 32768, 0
    zx.save(folder / "siren.szx")
    return folder / "siren.szx"


def capturing(desktop, home, *words):
    settings = home / ".config/rubberkey/settings.json"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"version": 1, "volume": 100}))
    capture = home / "sound.raw"
    return Window(desktop, home, *words, SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE=str(capture)), capture


def samples_in(capture):
    data = capture.read_bytes()
    return np.frombuffer(data[: len(data) // 4 * 4], np.int16)[::2]  # the left channel


def measure(desktop, home, seconds):
    path = snapshot(home)
    window, capture = capturing(desktop, home, path)
    try:
        window.appear()
        changes, growth, share = watch(window, seconds, capture)
    finally:
        window.close()
    (times, sizes), sound = np.array(growth).T, samples_in(capture)
    sound = sound[: int(sizes[-1])]
    heard = np.interp(_pitch_changes(sound), sizes, times, left=-np.inf)
    lags = [heard[np.abs(heard - seen).argmin()] - seen for seen in changes[1:-1]]
    return Measured(
        frames_a_second(changes),
        np.polyfit(times - times[0], sizes, 1)[0],
        np.array(lags),
        *compare(sound, path),
        share,
    )


def frames_a_second(changes):
    return FRAMES_A_CHANGE / np.polyfit(range(len(changes)), np.array(changes) - changes[0], 1)[0]


def watch(window, seconds, capture=None):
    """When the border changed, when the capture reached each length, and the window's share of a core."""
    x, y, _, height = window.box
    red = window.desktop.pixels[y + height // 2, x + 4, :1]
    window.until(lambda: red[0])
    window.until(lambda: not red[0])
    changes, growth, colour, size = [], [], 0, capture and capture.stat().st_size
    started, used = time.monotonic(), window.processor_seconds
    while (now := time.monotonic()) < started + seconds:
        if red[0] != colour:
            colour = red[0]
            changes.append(now)
        if capture and (grown := capture.stat().st_size) != size:
            size = grown
            growth.append((now, size // 4))
        time.sleep(0.002)
    return changes, growth, (window.processor_seconds - used) / (now - started)


def _pitch_changes(sound):
    crossings = np.flatnonzero(np.diff(sound > 0))
    is_low = np.diff(crossings) >= _LOW_PITCH
    # Each interrupt stretches one half wave, so it takes several in a row.
    is_low = np.convolve(is_low, np.ones(9), "same") > 4
    return crossings[np.flatnonzero(np.diff(is_low))]


def compare(sound, path):
    """Follow the capture through a headless run's sound, picking it up again after each break."""
    zx, made = Spectrum(), bytearray()
    zx.load(path)
    while len(made) < 2 * (len(sound) + 60 * RATE):
        zx.run(frames=1)
        made += zx.sound.tobytes()
    reference = np.frombuffer(made, np.int16)
    sound = np.trim_zeros(sound, "f")[RATE // 25 :]  # it fades in
    at = place = runs = exact = 0
    while at + _STRETCH <= len(sound):
        found = made.find(sound[at : at + _STRETCH].tobytes(), 2 * place, 2 * (place + 60 * RATE))
        if found < 0:
            at += _STRETCH // 4
            continue
        place = found // 2
        count = min(len(sound) - at, len(reference) - place)
        differs = np.append(sound[at : at + count] != reference[place : place + count], True)
        same = int(differs.argmax())
        at, place, runs, exact = at + same, place + same, runs + 1, exact + same
    return runs - 1, exact / len(sound)

from types import SimpleNamespace

import numpy as np
import pytest

from rubberkey.frontends.window import speaker
from rubberkey.frontends.window.sdl_audio import CHUNK
from rubberkey.frontends.window.speaker import SoundQueue
from rubberkey.player.pacing import Pacer

RATE, PERIOD = 44100, 69_888 / 3_500_000


class Device:
    def __init__(self):
        self.clear()

    length = property(lambda self: len(self.samples))

    def add(self, samples):
        self.samples = np.concatenate((self.samples, samples))

    def clear(self):
        self.samples = np.empty((0, 2), np.int16)

    def take(self):
        """False for a gap."""
        had, self.samples = self.length, self.samples[CHUNK:]
        return had >= CHUNK


def test_starting_resting_and_a_change_of_volume_are_slopes():
    queue = SoundQueue(device := Device())
    for gain in 1, 1, 0.5:
        queue.push(np.full(1000, 8000, np.int16), gain)
    queue.rest()
    left = device.samples[:, 0]
    assert (left[0], left.max(), left[-1]) == (0, 8000, 0)
    assert np.abs(np.diff(left)).max() < 100


def test_mono_goes_to_both_sides_and_stereo_to_its_own():
    queue = SoundQueue(device := Device())
    for _ in range(2):
        queue.push(np.full(500, 7, np.int16), 1)
    queue.push(np.array([[1, 2]], np.int16), 1)
    assert device.samples[-2:].tolist() == [[7, 7], [1, 2]]


def test_a_device_that_has_stopped_holds_neither_the_game_nor_much_sound(monkeypatch):
    now = 0.0
    monkeypatch.setattr(speaker, "time", SimpleNamespace(monotonic=lambda: now))
    queue = SoundQueue(device := Device())
    for frame in range(200):
        now = frame * PERIOD
        queue.push(np.ones(881, np.int16), 1)
    assert queue.surplus is None
    assert device.length < RATE / 2


def played(monkeypatch, frames, lateness, device_speed=1):
    """The frames before which there was a gap, and the seconds that each frame's sound waited."""
    now = 0.0
    monkeypatch.setattr(speaker, "time", SimpleNamespace(monotonic=lambda: now))
    queue, pacer = SoundQueue(device := Device()), Pacer()
    asks_at, made, gaps, waits = 0.0, 0, set(), []
    for frame in range(1, frames):
        now = max(now, pacer.due + lateness(frame))
        while asks_at < now:
            gaps |= set() if device.take() else {frame}
            asks_at += CHUNK / RATE / device_speed
        assert pacer.is_due(now)
        surplus, total = queue.surplus, round(frame * PERIOD * RATE)
        waits.append(device.length / RATE)
        queue.push(np.ones(total - made, np.int16), 1)
        pacer.advance(PERIOD, now, surplus)
        made = total
    return gaps, waits


@pytest.mark.parametrize("device_speed", [0.995, 1, 1.005])
def test_five_minutes_against_a_device_with_its_own_clock(monkeypatch, device_speed):
    """Each frame is also up to 12 ms late."""
    random = np.random.default_rng(1)
    gaps, waits = played(monkeypatch, 15_000, lambda _: random.uniform(0, 0.012), device_speed)
    assert not gaps
    assert max(waits) < 0.06


def test_the_queue_grows_on_a_busy_host_and_shrinks_afterwards(monkeypatch):
    """For a minute, one frame in twenty is up to 80 ms late."""
    random = np.random.default_rng(1)
    gaps, waits = played(monkeypatch, 25_000, lambda n: random.uniform(0, 0.08) * (n < 3000 and n % 20 == 0))
    assert max(gaps, default=0) < 100
    assert max(waits) < 0.25
    assert waits[-1] < 0.045

from types import SimpleNamespace

import numpy as np
import pytest

from rubberkey.frontends.window import speaker
from rubberkey.frontends.window.speaker import CHUNK, SoundQueue
from rubberkey.player.pacing import Pacer

RATE, PERIOD = 44100, 69_888 / 3_500_000


def taken(queue, chunks):
    out = np.empty((chunks, CHUNK), np.int16)
    for chunk in out:
        queue.fill(chunk)
    return out.ravel()


def test_a_starved_queue_holds_its_level_until_it_is_full_again():
    queue = SoundQueue()
    queue.push(np.zeros(1, np.int16), 1)
    queue.push(np.arange(2000, dtype=np.int16), 1)
    assert set(taken(queue, 10)[2001:]) == {1999}
    queue.push(np.full(881, -5000, np.int16), 1)
    assert set(taken(queue, 5)) == {1999}
    queue.push(np.full(1762, -5000, np.int16), 1)
    back = taken(queue, 1)
    assert back[-1] == -5000
    assert np.abs(np.diff(back, prepend=1999)).max() < 100


def test_a_change_of_volume_is_a_slope():
    queue = SoundQueue()
    for gain in 1, 0:
        queue.push(np.full(1000, 8000, np.int16), gain)
    out = taken(queue, 5)
    assert (out.max(), out[-1]) == (8000, 0)
    assert np.abs(np.diff(out)).max() < 100


@pytest.mark.parametrize("device_speed", [0.995, 1, 1.005])
def test_ten_minutes_against_a_device_with_its_own_clock(monkeypatch, device_speed):
    """Each frame is also up to 15 ms late."""
    now = 0.0
    monkeypatch.setattr(speaker, "time", SimpleNamespace(monotonic=lambda: now))
    queue, pacer, random = SoundQueue(), Pacer(), np.random.default_rng(1)
    out, asks_at, made, played, waits = np.empty(CHUNK, np.int16), 0.0, 0, 0, []
    for frame in range(1, 30_000):
        now = max(now, pacer.due + random.uniform(0, 0.015))
        while asks_at < now:
            queue.fill(out)
            asks_at += CHUNK / RATE / device_speed
            if frame > 10:
                assert out[-1] != out[-2], "a gap"
            played += CHUNK * (out[-1] != out[-2])
        assert pacer.is_due(now)
        pacer.advance(PERIOD, now, queue.surplus)
        waits.append((made - played) / RATE)
        total = round(frame * PERIOD * RATE)
        queue.push(np.arange(made, total).astype(np.int16), 1)
        made = total
    assert max(waits) < 0.06

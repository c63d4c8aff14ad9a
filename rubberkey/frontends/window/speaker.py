"""A short queue between the machine's frames and the sound device.

Samples are never stretched. Instead `surplus` tells the pacer how the device's clock runs against the
host's, so that the queue keeps its length. That length grows when frames come late, as on a busy host.
"""

import os
import time

import numpy as np
from numpy.typing import NDArray

from rubberkey.frontends.window.library_noise import libraries_silenced
from rubberkey.frontends.window.sdl_audio import SdlQueue
from rubberkey_ula.sound import SAMPLE_RATE

# Seconds of sound left in the queue when a frame arrives, which is how late the next may be.
_LEAST, _MOST = 0.034, 0.2
_SAFETY = 2.5  # times the longest recent delay
_EASING = 0.000_01  # forgotten in each frame: 30 ms a minute
_STALLED = 0.2  # seconds in which the device takes nothing
_PAUSED = 0.25  # seconds without a frame, which no queue could have bridged
_FADE = np.linspace(0, 1, 128)[:, None]


class SoundQueue:
    def __init__(self, device: SdlQueue) -> None:
        self._device = device
        self._target = _LEAST
        self._last: NDArray[np.int16] | None = None  # the latest sample, while sound is flowing
        self._left = 0  # in the queue after the latest push
        self._gain = self._taken_at = self._due_at = 0.0

    @property
    def surplus(self) -> float | None:
        """Seconds of sound queued beyond what is wanted, while the device is taking it."""
        length = self._device.length
        if self._last is None or not length or time.monotonic() - self._taken_at > _STALLED:
            return None
        return length / SAMPLE_RATE - self._target

    def push(self, samples: NDArray[np.int16], gain: float) -> None:
        """Queue a frame's samples, mono or n x 2."""
        device, now, length = self._device, time.monotonic(), self._device.length
        gains = np.linspace(self._gain, gain, len(samples))[:, None] if gain != self._gain else float(gain)
        pairs = (samples if samples.ndim == 2 else samples[:, None].repeat(2, axis=1)) * gains
        if length < self._left:
            self._taken_at = now
        if self._last is not None and (delay := now - self._due_at) < _PAUSED:
            kept = self._target - _EASING if length else self._target * 1.5  # a device may take in gulps
            self._target = min(max(kept, _LEAST, delay * _SAFETY), _MOST)
        if length > 2 * _MOST * SAMPLE_RATE:  # the device has stopped, and this would be heard late
            device.clear()
            length = 0
        if self._last is None or not length:  # a trickle would buzz, so start again with a full queue
            device.add(np.zeros((max(round(self._target * SAMPLE_RATE) - length, 0), 2), np.int16))
            pairs[: len(_FADE)] *= _FADE[: len(pairs)]
        device.add(sound := pairs.astype(np.int16))
        self._last, self._left = sound[-1:], device.length
        self._gain, self._due_at = gain, now + len(samples) / SAMPLE_RATE

    def rest(self) -> None:
        """Fade out, as no more is coming. The device then gives zeros, and a step to them would click."""
        if self._last is not None and len(self._last):
            self._device.add((self._last * _FADE[::-1]).astype(np.int16))
        self._last = None


class Speaker(SoundQueue):
    """The sound queue of SDL's device. With no device, what is pushed is dropped."""

    def __init__(self) -> None:
        # SDL would ask PulseAudio to hold one chunk, and then a few milliseconds' delay is a click.
        os.environ.setdefault("PULSE_LATENCY_MSEC", "25")
        with libraries_silenced():
            device = SdlQueue()
        super().__init__(device)
        self.is_audible = device.is_open

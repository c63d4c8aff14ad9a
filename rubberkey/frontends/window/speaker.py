"""A short queue between the machine's frames and the sound device.

Samples are never stretched. Instead `surplus` tells the pacer how the device's clock runs against the
host's, so that the queue stays the same length for ever.
"""

import os
import threading
import time

import numpy as np
import pygame
from numpy.typing import NDArray

from rubberkey.frontends.window.quiet import libraries_hushed
from rubberkey_ula.sound import MOST_SAMPLES, SAMPLE_RATE

CHUNK = SAMPLE_RATE // 100  # what the device takes at a time
_TARGET = SAMPLE_RATE * 34 // 1000  # left in the queue when a frame arrives: how late the next may be
_LONGEST = 4 * _TARGET
_STALLED = 0.2  # seconds without a request from the device
_BLEND = np.linspace(1, 0, 128)


class SoundQueue:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._samples = np.empty(0, np.int16)
        self._flowing = False  # after running dry it waits until it is full, as a trickle would buzz
        self._level = 0
        self._gain = self._asked_at = 0.0

    @property
    def surplus(self) -> float | None:
        """Seconds of sound queued beyond what is wanted, while the device is taking it."""
        if not self._flowing or time.monotonic() - self._asked_at > _STALLED:
            return None
        return (len(self._samples) - _TARGET) / SAMPLE_RATE

    def push(self, samples: NDArray[np.int16], gain: float) -> None:
        gains = gain if gain == self._gain else np.linspace(self._gain, gain, len(samples))
        self._gain = gain
        scaled = (samples * gains).astype(np.int16)
        with self._lock:
            self._samples = np.concatenate((self._samples, scaled))
            if len(self._samples) > _LONGEST:
                self._flowing = False
            if not self._flowing:
                self._samples = self._samples[-_TARGET - MOST_SAMPLES :]

    def fill(self, out: NDArray[np.int16]) -> None:
        self._asked_at = time.monotonic()
        with self._lock:
            resuming = not self._flowing and len(self._samples) >= _TARGET + CHUNK
            count = min(len(out), len(self._samples)) if self._flowing or resuming else 0
            out[:count], self._samples = self._samples[:count], self._samples[count:]
            self._flowing = count == len(out)
        if resuming:
            blend = _BLEND[:count]
            out[: len(blend)] = out[: len(blend)] * (1 - blend) + self._level * blend
        if count:
            self._level = int(out[count - 1])
        out[count:] = self._level


class Speaker(SoundQueue):
    """With no device, what is pushed is dropped."""

    def __init__(self) -> None:
        super().__init__()
        # SDL would ask PulseAudio to hold one chunk, and then a few milliseconds' delay is a click.
        os.environ.setdefault("PULSE_LATENCY_MSEC", "25")
        try:
            from pygame._sdl2.mixer import set_post_mix  # type: ignore[import-not-found]

            with libraries_hushed():
                pygame.mixer.init(SAMPLE_RATE, -16, 1, CHUNK, allowedchanges=0)
            self.is_audible = pygame.mixer.get_driver() != "dummy"
        except (ImportError, NotImplementedError, pygame.error):
            self.is_audible = False
        if self.is_audible:
            # Unlike a bare audio device, the mixer lets go of the GIL as it closes, and cannot deadlock.
            set_post_mix(lambda _, memory: self.fill(np.frombuffer(memory, np.int16)))

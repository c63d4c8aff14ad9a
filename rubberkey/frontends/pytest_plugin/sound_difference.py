"""How a sound differs from a golden one, in words and as a picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubberkey_media.screen import Pixels
from rubberkey_ula.sound import SAMPLE_RATE

Samples = NDArray[np.int16]  # a row for each sample, and a column for each channel

_WIDTH, _LEFT, _TITLE, _MARGIN = 900, 60, 24, 16
_PITCHES, _STRIP, _WAVES = 168, 14, 120  # the heights of the panels
_WINDOW, _LOWEST, _OCTAVES, _DECIBELS = 2048, 62.5, 7, 45
_BEFORE, _CLOSE_UP = 100, 450  # samples
_BLUE, _RED, _PALE = (40, 90, 180), (255, 0, 64), (235, 235, 235)


class SoundDifference(NamedTuple):
    """A golden sound, and the sound that does not match it."""

    golden: Samples
    actual: Samples

    @property
    def wrong(self) -> NDArray[np.bool_]:
        """For each sample of the longer, whether the two differ there."""
        shorter, longer = sorted(map(len, self))
        wrong = np.ones(longer, bool)
        if self.golden.shape[1] == self.actual.shape[1]:
            wrong[:shorter] = (self.golden[:shorter] != self.actual[:shorter]).any(axis=1)
        return wrong

    def __str__(self) -> str:
        if self.golden.shape[1] != self.actual.shape[1]:
            return "the golden sound is {}, and this is {}".format(*(_layout(each) for each in self))
        first, last = np.flatnonzero(self.wrong)[[0, -1]]
        old, new = (len(each) / SAMPLE_RATE for each in self)
        lengths = f"; it lasts {new:.3f} s, and the golden one {old:.3f} s" * (old != new)
        return f"the sound differs from {first / SAMPLE_RATE:.3f} s to {last / SAMPLE_RATE:.3f} s{lengths}"

    def picture(self) -> Pixels:
        """A picture of each sound's pitches over time, where they differ, and the waves where that begins."""
        from PIL import Image, ImageDraw, ImageFont

        height = 4 * _TITLE + 2 * _PITCHES + _STRIP + _WAVES + 2 * _MARGIN
        image, wrong = Image.new("RGB", (_LEFT + _WIDTH + _MARGIN, height), "white"), self.wrong
        draw, font, top = ImageDraw.Draw(image), ImageFont.load_default(13), 0

        def text(x: float, y: float, words: str, anchor: str) -> None:
            draw.text((x, y), words, "black", font, anchor)

        def panel(title: str, pixels: NDArray[np.generic]) -> int:
            nonlocal top
            text(_LEFT, top + _TITLE - 4, title, "lb")
            image.paste(Image.fromarray(pixels.astype(np.uint8)), (_LEFT, top + _TITLE))
            top += _TITLE + len(pixels)
            return top

        columns = np.arange(_WIDTH) * len(wrong) // _WIDTH
        spectra = [_spectra(each, columns) for each in self]
        loudest = max(each.max() for each in spectra)
        for title, levels, colour in zip(("Golden", "Actual"), spectra, (_BLUE, _RED), strict=True):
            ink = (1 + (levels - max(loudest, _DECIBELS)) / _DECIBELS).clip(0, 1)[..., None] ** 2
            bottom = panel(title, ink * colour + (1 - ink) * _PALE)
            for octave in range(1, _OCTAVES):
                text(_LEFT - 4, bottom - octave * _PITCHES / _OCTAVES, f"{_LOWEST * 2**octave:.0f} Hz", "rm")

        differs = np.logical_or.reduceat(wrong, columns)[:, None]
        bottom = panel("Where they differ", np.tile(np.where(differs, (0, 0, 0), _PALE), (_STRIP, 1, 1)))
        for tick, anchor in enumerate("lmmmr"):
            text(
                _LEFT + tick * _WIDTH / 4,
                bottom + 3,
                f"{tick / 4 * len(wrong) / SAMPLE_RATE:.2f} s",
                f"{anchor}t",
            )
        top += _MARGIN

        start = max(int(wrong.argmax()) - _BEFORE, 0)
        title = (
            f"The first difference: {_CLOSE_UP / SAMPLE_RATE * 1000:.0f} ms from {start / SAMPLE_RATE:.3f} s"
        )
        middle = panel(title, np.tile(_PALE, (_WAVES, _WIDTH, 1))) - _WAVES / 2
        waves = [each[start : start + _CLOSE_UP].mean(axis=1) for each in self]
        scale = 0.45 * _WAVES / max(np.abs(each).max(initial=1) for each in waves)
        for heights, colour, width in zip(waves, (_BLUE, _RED), (3, 1), strict=True):
            points = [(_LEFT + n * _WIDTH / _CLOSE_UP, middle - y * scale) for n, y in enumerate(heights)]
            draw.line(points, colour, width)
        return np.asarray(image)


def _layout(samples: Samples) -> str:
    return "stereo" if samples.shape[1] == 2 else "mono"


def _spectra(samples: Samples, middles: NDArray[np.integer]) -> NDArray[np.float64]:
    """The loudness in decibels around each of these samples, with a row for each pitch from the highest."""
    mixed = np.pad(samples.mean(axis=1, dtype=np.float32), (_WINDOW // 2, int(middles[-1]) + _WINDOW))
    windows = mixed[middles[:, None] + np.arange(_WINDOW)]
    strengths = np.abs(np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * np.hanning(_WINDOW)))
    hertz = _LOWEST * 2 ** (np.arange(_PITCHES + 1) * _OCTAVES / _PITCHES)
    bands = np.maximum.reduceat(strengths, (hertz * _WINDOW / SAMPLE_RATE).round().astype(int), axis=1)
    return np.asarray(20 * np.log10(bands[:, :-1].T[::-1] + 1), np.float64)

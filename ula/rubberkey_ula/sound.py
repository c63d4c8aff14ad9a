"""Renders the last completed frame's sound from the log.

Each change of level becomes a band-limited step, and a DC blocker lets each step fade. Together
they remember less than one frame, so a frame's samples follow from its log and the one before,
whether or not anybody listened to earlier frames. All arithmetic is in integers, to be the same on
every host.
"""

from ctypes import POINTER, Array, Structure, c_int16, c_int32, c_int64
from functools import cache

from rubberkey_ula import generators
from rubberkey_ula.logs import event_time
from rubberkey_ula.models import MODELS
from rubberkey_ula.state import Generators, Ula

SAMPLE_RATE = 44100
MOST_SAMPLES = max(m.timing.frame * SAMPLE_RATE // m.timing.clock + 1 for m in MODELS.values())  # in a frame
TAPS, PHASES, KERNEL_GAIN = 32, 512, 1 << 15
FADE = 832  # samples until a step has died away, along a parabola
SPAN = 2 * MOST_SAMPLES + TAPS
# The gains of channels C, B and A. Left and right average to the mono sound.
MONO = 0x111
STEREO = {"abc": (0x012, 0x210), "acb": (0x102, 0x120)}


class Mixer(Structure):
    _fields_ = (
        ("samples", POINTER(c_int16)),  # the result
        ("sources", Generators),
        ("gains", c_int64),
        ("level", c_int64),
        ("first_step", c_int64),  # the bounds of the `slopes` that are not 0
        ("last_step", c_int64),
        ("position", c_int64),  # of the frame's start, in 2 ** -32 samples from the start of `slopes`
        ("pace", c_int64),  # the same unit, per T-state
        ("slopes", c_int32 * SPAN),  # the signal's differences, over two frames
        ("sums", c_int64 * (FADE + SPAN)),  # the first FADE stay 0, for a frame that is shorter
    )


@cache
def step_kernels() -> "Array[c_int32]":
    """A Kaiser-windowed sinc that cuts off at 18 kHz, for each position of an edge between two samples."""
    import numpy as np

    x = np.arange(TAPS) - (TAPS // 2 - 1) - np.arange(PHASES)[:, None] / PHASES
    shape = np.sinc(x * 2 * 18000 / SAMPLE_RATE) * np.i0(8 * np.sqrt(1 - (x * 2 / TAPS) ** 2))
    # Rounding the running sum makes every step the same height, so that none leaves a residue.
    steps = np.rint(shape.cumsum(axis=1) / shape.sum(axis=1, keepdims=True) * KERNEL_GAIN)
    return (c_int32 * x.size)(*np.diff(steps, prepend=0).astype(int).ravel().tolist())


def add_step(mixer: Mixer, t: int) -> None:
    level = generators.level(mixer.sources, mixer.gains)
    rise = level - mixer.level
    if rise:
        mixer.level = level
        position = mixer.position + t * mixer.pace
        first, kernel = position >> 32, (position & 0xFFFFFFFF) * PHASES >> 32
        mixer.first_step = first if first < mixer.first_step else mixer.first_step
        mixer.last_step = first + TAPS if first + TAPS > mixer.last_step else mixer.last_step
        for tap in range(TAPS):
            mixer.slopes[first + tap] += rise * step_kernels()[kernel * TAPS + tap]


def play_until(mixer: Mixer, end: int) -> None:
    """The steps that the AY makes by itself."""
    sources = mixer.sources
    audible = generators.audible_counters(sources)
    while audible:
        t = end + 1
        for counter in range(5):
            if audible >> counter & 1 and sources.counters[counter].next_step_at < t:
                t = sources.counters[counter].next_step_at
        if t > end:
            return
        for counter in range(5):
            if audible >> counter & 1:
                generators.catch_up(sources, counter, t)
        add_step(mixer, t)


def play_frame(mixer: Mixer, ula: Ula, chip: int, quarter: int) -> None:
    for number in range(ula.sound_counts[quarter]):
        event = generators.event_for(chip, ula.sound_events[quarter][number])
        if event < 0:
            continue
        t = event_time(event)
        if ula.has_ay:
            play_until(mixer, t)
            for counter in range(5):  # the write may make any of them audible
                generators.catch_up(mixer.sources, counter, t)
        generators.apply(mixer.sources, event)
        add_step(mixer, t)
    play_until(mixer, ula.timing.frame - 1)
    generators.next_frame(mixer.sources, ula.timing.frame)


def render(mixer: Mixer, ula: Ula) -> int:
    """Fill `samples`, and give their number, which varies since a frame is no whole number of them."""
    clock, per_frame = ula.timing.clock, ula.timing.frame * SAMPLE_RATE
    start = (ula.frame - 2) % clock * per_frame % clock  # in 1 / clock samples
    first, end = (start + per_frame) // clock, (start + 2 * per_frame) // clock

    for at in range(mixer.first_step, mixer.last_step):
        mixer.slopes[at] = 0
    mixer.first_step, mixer.last_step = SPAN, 0
    mixer.pace = (SAMPLE_RATE << 32) // clock
    for chip in range(1 + ula.has_second_ay):  # their steps simply add up
        generators.copy(mixer.sources, generators.at_start(ula, chip, (ula.frame - 2) & 3))
        mixer.level = generators.level(mixer.sources, mixer.gains)
        for age in range(2):
            begins = start + age * per_frame
            mixer.position = (begins // clock << 32) + (begins % clock << 32) // clock
            play_frame(mixer, ula, chip, (ula.frame - 2 + age) & 3)

    samples = mixer.samples
    for at in range(end - first):
        samples[at] = 0
    # Silence lasts until the first step, and returns once the last has faded.
    begin, faded_at = mixer.first_step, mixer.last_step + FADE
    if faded_at <= first or begin >= end:
        return end - first
    for at in range(begin):
        mixer.sums[FADE + at] = 0
    # The sum of slope[n - k] * (FADE - k) ** 2 for k below FADE, from running sums of the slopes.
    level = once = twice = 0
    for at in range(begin, faded_at if faded_at < end else end):
        level += mixer.slopes[at]
        mixer.sums[FADE + at] = twice
        if at >= first:
            faded = FADE * FADE * level - 2 * FADE * once + twice - mixer.sums[at]
            sample = (faded // (FADE * FADE) + KERNEL_GAIN // 2) // KERNEL_GAIN
            samples[at - first] = -32768 if sample < -32768 else 32767 if sample > 32767 else sample
        twice += 2 * once + level
        once += level
    return end - first

"""The beeper and the AY-3-8912 as sources of a level."""

from ctypes import c_int32
from functools import cache
from typing import Any

from rubberkey_ula.logs import event_time
from rubberkey_ula.state import Generators, Ula, within

NOISE, ENVELOPE = 3, 4  # counters
NOISE_PERIOD, MIXER, VOLUMES, ENVELOPE_PERIOD, SHAPE, PORT_A, BEEPER = 6, 7, 8, 11, 13, 14, 16  # registers
REGISTER_MASKS = bytes.fromhex("ff0fff0fff0f1fff1f1f1fffff0fffff")
SECOND_AY = BEEPER + 1  # in the log, TurboSound's registers up to SHAPE count from here
USES_ENVELOPE = 0x10
HOLD, ALTERNATE, ATTACK, CONTINUE = 1, 2, 4, 8
TICK = 16  # T-states: the AY runs at half the CPU's clock, and divides that by 8
NOISE_LENGTH = 2**17 - 1

_MEASURED = "0 385 53D 770 AD7 FD5 15B0 230C 2B4C 43C1 5A4B 732F 9204 AFF1 D921 FFFF"
CHANNEL_LEVELS = (c_int32 * 16)(*(int(level, 16) * 6000 // 0xFFFF for level in _MEASURED.split()))
# By MIC, speaker and tape as bits 0 to 2. MIC shares the speaker's pin, and moves it a little.
BEEPER_LEVELS = (c_int32 * 8)(*(level + tape for tape in (0, 2000) for level in (0, 1000, 10500, 11000)))


@cache
def noise_bits() -> bytes:
    """The whole output of the 17-bit shift register, so that any step can be looked up."""
    bits = bytearray(NOISE_LENGTH)
    shifter = 1
    for step in range(NOISE_LENGTH):
        bits[step] = shifter & 1
        shifter = shifter >> 1 | ((shifter ^ shifter >> 3) & 1) << 16
    return bytes(bits)


def copy(target: Generators, source: Generators) -> None:
    for counter in range(5):
        target.counters[counter].steps = source.counters[counter].steps
        target.counters[counter].next_step_at = source.counters[counter].next_step_at
    for register in range(BEEPER + 1):
        target.registers[register] = source.registers[register]


def stored(sources: Generators) -> dict[str, Any]:
    counters = [[counter.steps, counter.next_step_at] for counter in sources.counters]
    return {"registers": list(sources.registers), "counters": counters}


def restore(sources: Generators, kept: dict[str, Any]) -> None:
    masks = REGISTER_MASKS + b"\7"
    sources.registers[:] = [value & mask for value, mask in zip(kept["registers"], masks, strict=True)]
    for counter, (steps, next_step_at) in zip(sources.counters, kept["counters"], strict=True):
        counter.steps, counter.next_step_at = within(steps, 0, 1 << 60), within(next_step_at, 0, 1 << 22)


def at_start(ula: Ula, chip: int, quarter: int) -> Generators:
    """As a frame began. Chip 0 is the first AY with the beeper, and 1 is TurboSound's second."""
    return ula.second_starts[quarter] if chip else ula.sound_starts[quarter]


def event_for(chip: int, event: int) -> int:
    """A logged write with that chip's own number for the register, or -1 if it is the other's."""
    if (event >> 8 & 31 >= SECOND_AY) != (chip != 0):
        return -1
    return event - chip * (SECOND_AY << 8)


def period(sources: Generators, counter: int) -> int:
    """T-states from one step to the next."""
    if counter == NOISE:
        value = sources.registers[NOISE_PERIOD]
    else:
        low = ENVELOPE_PERIOD if counter == ENVELOPE else 2 * counter
        value = sources.registers[low] | sources.registers[low + 1] << 8
    return (value if value else 1) * (TICK if counter < NOISE else 2 * TICK)


def catch_up(sources: Generators, counter: int, t: int) -> None:
    divider = sources.counters[counter]
    if t >= divider.next_step_at:
        length = period(sources, counter)
        late = t - divider.next_step_at
        steps = 1 if late < length else late // length + 1
        divider.steps += steps
        divider.next_step_at += steps * length


def apply(sources: Generators, event: int) -> None:
    """A logged write to a register."""
    t, register = event_time(event), event >> 8 & 31
    if NOISE_PERIOD < register < ENVELOPE_PERIOD or register > SHAPE:
        sources.registers[register] = event & 0xFF
        return
    counter = register >> 1 if register <= NOISE_PERIOD else ENVELOPE
    catch_up(sources, counter, t)
    divider = sources.counters[counter]
    began = divider.next_step_at - period(sources, counter)
    last_tick = t - ((t - began) & (TICK - 1))
    sources.registers[register] = event & 0xFF
    if register == SHAPE:  # any write restarts the envelope
        divider.steps = 0
        began = last_tick
    # A count that is already past its new period steps at the next tick.
    due = began + period(sources, counter)
    divider.next_step_at = due if due > t else last_tick + TICK


def next_frame(sources: Generators, frame_length: int) -> None:
    for counter in range(5):
        catch_up(sources, counter, frame_length - 1)
        sources.counters[counter].next_step_at -= frame_length


def envelope_moves(sources: Generators) -> bool:
    shape = sources.registers[SHAPE]
    return sources.counters[ENVELOPE].steps < 16 or shape & (CONTINUE | HOLD) == CONTINUE


def envelope(sources: Generators) -> int:
    shape, steps = sources.registers[SHAPE], sources.counters[ENVELOPE].steps
    if not envelope_moves(sources):
        return 15 if shape & CONTINUE and (shape & ATTACK != 0) != (shape & ALTERNATE != 0) else 0
    rising = (shape & ATTACK != 0) != (shape & ALTERNATE != 0 and steps & 16 != 0)
    return steps & 15 if rising else 15 - (steps & 15)


def audible_counters(sources: Generators) -> int:
    """A bit for each counter whose steps can change the level."""
    bits = 0
    for channel in range(3):
        volume = sources.registers[VOLUMES + channel]
        if volume:
            enabled = ~sources.registers[MIXER] >> channel
            bits |= (enabled & 1) << channel | enabled & 1 << NOISE
            if volume & USES_ENVELOPE and envelope_moves(sources):
                bits |= 1 << ENVELOPE
    return bits


def level(sources: Generators, gains: int) -> int:
    """`gains` has a hexadecimal digit for each channel, with A's lowest."""
    total = BEEPER_LEVELS[sources.registers[BEEPER]]
    for channel in range(3):
        volume = sources.registers[VOLUMES + channel]
        if volume:
            # A source that is off counts as high, so with both off the volume itself is the output.
            off = sources.registers[MIXER] >> channel
            noise = noise_bits()[sources.counters[NOISE].steps % NOISE_LENGTH]
            if (sources.counters[channel].steps | off) & (noise | off >> 3) & 1:
                gain = gains >> 4 * channel & 15
                total += gain * CHANNEL_LEVELS[envelope(sources) if volume & USES_ENVELOPE else volume]
    return total

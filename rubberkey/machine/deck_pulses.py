"""A tape's pulses as the deck plays them, changed where a loader would otherwise tell it from a real one.

Only lengths change, so a place on the tape is the same pulse on every machine and in every snapshot.
"""

from array import array
from collections.abc import Iterator

from rubberkey_media.tape.signal import CLOCK, MILLISECOND
from rubberkey_media.tape.tape import Tape
from rubberkey_ula import deck

_LONG_TONE = 10 * CLOCK
Change = tuple[int, "array[int]"]  # the first pulse, and the new words


def pulses_for(tape: Tape, clock: int) -> memoryview:
    """The words for a CPU with that clock: the tape's own, or a copy."""
    pulses = tape.signal.words
    for start, words in _changes(tape, clock):
        if pulses is tape.signal.words:
            pulses = memoryview(bytearray(pulses)).cast("I")
        pulses[start : start + len(words)] = words
    return pulses


def _changes(tape: Tape, clock: int) -> Iterator[Change]:
    pulses = tape.signal.words
    for index, start in zip(tape.order, tape.signal.offsets, strict=False):
        block = tape.blocks[index]
        if not start or block.kind not in ("turbo", "tone"):
            continue
        pause = pulses[start - 1] & deck.LENGTH_BITS
        if block.kind == "tone" and block.tstates > _LONG_TONE and pause > deck.GAP:
            # Speedlock checks, with one glance, that this tone has begun. The deck would wait in the pause.
            yield start - 1, array("I", [pulses[start - 1] - pause + MILLISECOND])
        elif clock > CLOCK and block.timing and block.timing.pilot:
            # Tapes count the 48K's T-states, and a pilot tone may outlast its loader's delay by only a pulse.
            # It gets its true length, out of the pause before it, so that all data lies where it did.
            count, extra = block.timing.pilot_count, block.timing.pilot * (clock - CLOCK) // CLOCK
            if pause > count * extra + deck.GAP:
                pair = array("I", (word + extra for word in pulses[start : start + 2]))
                yield start - 1, array("I", [pulses[start - 1] - count * extra]) + (pair * count)[:count]

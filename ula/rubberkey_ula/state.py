"""Everything that the hardware round the CPU remembers, as one structure.

Like z80/, the functions in this package are plain Python in the subset that numba compiles. Times
are T-states from the start of the current frame. Picture and sound are not made as the machine
runs: what would change them is logged, and they are built from the logs on demand.
"""

from ctypes import POINTER, Structure, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any, ClassVar

from rubberkey_ula.models import LONGEST_FRAME
from rubberkey_ula.paging import MEMORY_SIZE
from rubberkey_ula.timing import PICTURE_LINES, Timing

# The whole visible picture, in cells of 8 pixels by one line.
COLUMNS, ROWS = 44, 288
BORDER_COLUMNS, BORDER_ROWS = 6, 48
PALETTE_SIZE = 64

# No frame can hold more. The quickest are PUSH, with two bytes in 11 T-states, and an OUT of 11 that
# reaches the ULA and a port of the 128K at once. Snow may fall on each pair of cells besides.
LOG_LENGTH = LONGEST_FRAME * 3 // 16 + 32 + PICTURE_LINES * 16


class Change(Structure):
    """One entry of the picture's undo log."""

    _fields_ = (("t", c_int32), ("target", c_uint16), ("old", c_uint16))


class Cells(Structure):
    """What the beam found in a frame. A border cell has the border as its paper, and as ink what that was."""

    _fields_ = (("bitmap", c_uint8 * (COLUMNS * ROWS)), ("attributes", c_uint8 * (COLUMNS * ROWS)))


class Tints(Structure):
    """The colours of `Cells`, on machines where attributes alone do not give them. See wide_picture.py."""

    _fields_ = tuple((name, c_uint8 * (COLUMNS * ROWS)) for name in ("ink", "paper", "style"))


class Counter(Structure):
    """One of the AY's dividers, which is only brought up to date when that matters."""

    _fields_ = (("steps", c_int64), ("next_step_at", c_int64))


class Generators(Structure):
    """The sound sources at one moment."""

    _fields_ = (
        ("counters", Counter * 5),  # tones A, B and C, noise, envelope
        ("registers", c_uint8 * 17),  # the AY's sixteen, then the levels of MIC, speaker and tape
    )


class Deck(Structure):
    _fields_ = (
        ("pulses", POINTER(c_uint32)),  # shared, and never written
        ("length", c_int64),
        ("index", c_int64),
        ("pulse_ends", c_int64),  # when; or, while stopped, after how long
        ("heard_index", c_int64),  # where a loader last listened
        ("stop_bits", c_uint32),
        ("listens", c_int32),  # a loader's reads in this frame
        ("unheard_frames", c_int32),
        ("playing", c_uint8),
        ("control", c_uint8),
        ("glances", c_uint8),  # how often a loader has listened to this pause and looked away
    )


class Ula(Structure):
    """What all models have. hardware.py adds the devices."""

    _fields_: ClassVar[Any] = (
        ("timing", Timing),
        ("slots", c_int32 * 8),  # added to a CPU address, for each 8K, to give its place in memory
        ("plain_rom_end", c_int32),  # a fetch below this is from one ROM, and nothing watches it
        ("watch_from", c_int32),
        ("watch_length", c_int32),
        ("fitted", c_uint32),  # a bit for each device that this machine has, of those in its core
        ("frame", c_int64),  # since power-on
        ("keys", c_uint64),  # as they are read, with their ghosts: a byte for each half-row, and 1 is down
        ("held_keys", c_uint64),
        ("joystick_keys", c_uint64),  # those of them that a joystick gives, from outside the matrix
        ("joystick", c_uint8),
        ("rom", c_uint8),  # the number of the one that is paged in
        ("own_rom", c_uint8),
        ("overlay", c_uint8),
        ("border", c_uint8),
        ("shadow_shown", c_uint8),
        ("has_ay", c_uint8),
        ("has_second_ay", c_uint8),
        ("is_timex", c_uint8),
        ("has_tints", c_uint8),
        ("has_snow", c_uint8),
        ("has_fine_border", c_uint8),
        ("has_late_interrupt", c_uint8),
        ("holds_bus", c_uint8),  # its floating bus keeps the last byte that crossed it
        ("interrupt_blocked", c_uint8),
        ("last_contended", c_uint8),  # the CPU's last byte to or from contended memory, if a model needs it
        ("last_contended_at", c_int32),
        ("screen_mode", c_uint8),  # the Timex's, with its hi-res colours
        ("palette_mode", c_uint8),  # ULAplus
        ("palette", c_uint8 * PALETTE_SIZE),
        ("used_pages", c_uint32),  # of `memory`; a copy leaves the others out
        ("deck", Deck),
        ("log_ends", c_int32 * 2),  # in `changes`, of this frame's log and the last's. Each has one half
        # Pictures are kept for this frame and the last, by frame number modulo 2.
        ("sampled_until", c_int32 * 2),  # cells hold all that the beam read before this time
        # Sound is kept for the last two frames, this one and the next, by frame number modulo 4.
        ("sound_counts", c_int32 * 4),
        ("sound_starts", Generators * 4),
        ("second_starts", Generators * 4),  # TurboSound's second AY, with no beeper
        ("memory", c_uint8 * MEMORY_SIZE),
        # Large and mostly unused, so they come last and copies take only the parts that count.
        ("cells", Cells * 2),
        ("tints", Tints * 2),
        ("changes", Change * (2 * LOG_LENGTH)),
        ("sound_events", c_uint32 * LOG_LENGTH * 4),
    )


def within(value: Any, low: int, high: int) -> int:
    """Check a stored number's range, since compiled code checks nothing. Raises `ValueError`."""
    if not isinstance(value, int) or not low <= value <= high:
        raise ValueError(value)
    return value

"""Notes what changes picture and sound, and when."""

from rubberkey_ula.paging import SCREEN_SIZE, SLOT, TIMEX_SCREEN_AT
from rubberkey_ula.state import LOG_LENGTH, PALETTE_SIZE, Ula

# A change's target: a byte of the normal screen, a byte of the shadow or second screen, or one of these.
BORDER_TARGET, SCREEN_CHOICE_TARGET, SCREEN_MODE_TARGET, PALETTE_MODE_TARGET, PALETTE_TARGET = range(
    2 * SCREEN_SIZE, 2 * SCREEN_SIZE + 5
)
SNOW_TARGET = PALETTE_TARGET + PALETTE_SIZE  # no change, but an event that is noted just after its cell
TARGETS = SNOW_TARGET + 1
# Its value: the cell repeats the one before, or is fetched with R, which is in the low bits.
SNOW_REPEATS, SNOW_STRAYS = 1, 0x80


def log_start(end: int) -> int:
    return LOG_LENGTH if end >= LOG_LENGTH else 0


def log_change(ula: Ula, t: int, target: int, old: int) -> None:
    change = ula.changes[ula.log_ends[0]]
    change.t, change.target, change.old = t, target, old
    ula.log_ends[0] += 1


def log_screen_write(ula: Ula, t: int, place: int, value: int) -> None:
    """Call before the write. One that changes nothing is taken back, as a branch on that would be a guess."""
    old = ula.memory[place]
    log_change(ula, t, (place & SLOT - 1) + (place >= TIMEX_SCREEN_AT) * SCREEN_SIZE, old)
    ula.log_ends[0] -= old == value


def log_sound(ula: Ula, t: int, register: int, value: int) -> None:
    frame = ula.frame
    if t >= ula.timing.frame:  # from the instruction that overshoots
        t -= ula.timing.frame
        frame += 1
    quarter = frame & 3
    ula.sound_events[quarter][ula.sound_counts[quarter]] = t << 13 | register << 8 | value
    ula.sound_counts[quarter] += 1


def event_time(event: int) -> int:
    return event >> 13

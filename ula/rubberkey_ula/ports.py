"""What answers each port. Every device decodes only a few address lines."""

from rubberkey_ula import deck, generators
from rubberkey_ula.keyboard import keys_down
from rubberkey_ula.logs import BORDER_TARGET, SCREEN_CHOICE_TARGET, log_change, log_sound
from rubberkey_ula.paging import (
    BANK_BITS,
    BANK_PAGES,
    LOCK,
    NORMAL_SCREEN_AT,
    PAGE,
    ROM_BIT,
    ROM_PAGES,
    SHADOW_SCREEN,
    SHADOW_SCREEN_AT,
    attribute_row,
    bitmap_row,
)
from rubberkey_ula.picture import FETCH_DELAY
from rubberkey_ula.state import Ula
from rubberkey_ula.timing import PICTURE_LINES, PICTURE_TSTATES

BORDER_BITS, MIC, SPEAKER, EAR = 0x07, 0x08, 0x10, 0x40
EAR_ECHO_BITS = {2: MIC | SPEAKER, 3: SPEAKER}  # by the board's issue


def screen_place(ula: Ula) -> int:
    return SHADOW_SCREEN_AT if ula.port_7ffd & SHADOW_SCREEN else NORMAL_SCREEN_AT


def page(ula: Ula, t: int, value: int) -> None:
    if ula.port_7ffd & LOCK:
        return
    if (ula.port_7ffd ^ value) & SHADOW_SCREEN:
        log_change(ula, t, SCREEN_CHOICE_TARGET, ula.port_7ffd & SHADOW_SCREEN)
    ula.port_7ffd = value
    ula.slots[0] = ROM_PAGES[1 if value & ROM_BIT else 0] * PAGE
    ula.slots[3] = (BANK_PAGES[value & BANK_BITS] - 3) * PAGE


def beeper_bits(ula: Ula) -> int:
    return ula.port_fe >> 3 & 3 | ula.tape_level << 2


def floating_bus(ula: Ula, t: int) -> int:
    """What the ULA is fetching, if anything."""
    since = t - ula.timing.first_pixel - FETCH_DELAY
    y, beat = since // ula.timing.line, since % ula.timing.line
    if since < 0 or y >= PICTURE_LINES or beat >= PICTURE_TSTATES or beat & 4:
        return 0xFF
    x = beat >> 3 << 1 | beat >> 1 & 1
    return ula.memory[screen_place(ula) + (attribute_row(y) if beat & 1 else bitmap_row(y)) + x]


def read_ula(ula: Ula, t: int, port: int) -> int:
    tape = ula.deck
    deck.advance(tape, t)
    if tape.playing:
        high = tape.pulses[tape.index] >> deck.LEVEL_SHIFT
        if high != ula.tape_level:
            ula.tape_level = high
            log_sound(ula, t, generators.BEEPER, beeper_bits(ula))
    else:
        high = ula.port_fe & ula.ear_echo_bits
    return (0xFF if high else 0xFF & ~EAR) & ~keys_down(ula.keys, port)


def read_ay(ula: Ula) -> int:
    if ula.ay_selected != generators.PORT_A:
        return ula.ay_registers[ula.ay_selected]
    # The keypad and RS232 lines idle at 0xBF, and the port can only pull them down.
    is_output = ula.ay_registers[generators.MIXER] & 0x40
    return 0xBF & ula.ay_registers[generators.PORT_A] if is_output else 0xBF


def read_other(ula: Ula, t: int, port: int) -> int:
    """An odd port."""
    if ula.has_kempston and port & 0xE0 == 0:
        return ula.joystick
    if ula.has_128k_ports and port & 0xC002 == 0xC000:
        return read_ay(ula)
    return floating_bus(ula, t)


def read(ula: Ula, t: int, port: int) -> int:
    value = read_other(ula, t, port) if port & 1 else read_ula(ula, t, port)
    if ula.has_128k_ports and port & 0x8002 == 0:
        page(ula, t, value)  # the latch does not tell a read from a write
    return value


def write(ula: Ula, t: int, port: int, value: int) -> None:
    if port & 1 == 0:
        old = ula.port_fe
        ula.port_fe = value
        if (old ^ value) & BORDER_BITS:
            log_change(ula, t, BORDER_TARGET, old & BORDER_BITS)
        if (old ^ value) & (MIC | SPEAKER):
            log_sound(ula, t, generators.BEEPER, beeper_bits(ula))
    if ula.has_128k_ports and port & 2 == 0:
        if port < 0x8000:
            page(ula, t, value)
        elif port >= 0xC000:
            ula.ay_selected = value & 15
        else:
            value &= generators.REGISTER_MASKS[ula.ay_selected]
            ula.ay_registers[ula.ay_selected] = value
            log_sound(ula, t, ula.ay_selected, value)

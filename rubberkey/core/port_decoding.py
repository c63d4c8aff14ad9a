"""Tells which well-known hardware a port's use is meant for, whether or not it is fitted.

Only a port's usual address counts. Real devices decode fewer lines, and so are also hit by accident.
"""

NOTHING, PAGING, AY, PLUS3_PAGING, ULAPLUS, TIMEX_SCREEN, TIMEX_AY, NEXT, STRAY_PAGING = range(9)
TURBOSOUND, KINDS = 9, 10
MOUSE_PORT = 0xDF
MOUSE_X, MOUSE_Y, MOUSE_BUTTONS, NOT_MOUSE, MOUSE_KINDS = range(5)


def addressee(port: int, value: int) -> int:
    if port & 0x8002 == 0 and value & 0x20 and value & 0x1F != 0x10 and port >> 8 == value:
        return STRAY_PAGING  # OUT (n),A with a row of keys in A: it locks a 128K, with the wrong pages in
    if port == 0x7FFD:
        return PAGING if value & 0x0F else NOTHING  # bank 0 and the usual screen are what a 48K has
    if port == 0xBFFD or port == 0xBEFD:  # OUTD lowers B first
        return AY
    if port == 0xFFFD and value == 0xFE:
        return TURBOSOUND
    if port == 0x1FFD:
        return PLUS3_PAGING if value & 1 else NOTHING  # RAM in place of the ROM
    if port == 0xFF3B:
        return ULAPLUS
    if port == 0x253B:
        return NEXT
    if port & 0xFF == 0xFF:
        return TIMEX_SCREEN if value & 0xC0 == 0 and (value & 7 == 2 or value & 7 == 6) else NOTHING
    return TIMEX_AY if port & 0xFF == 0xF5 else NOTHING


def part_of_mouse(port: int) -> int:
    """For a read of a port that ends in MOUSE_PORT, where some programs look for a joystick."""
    row = port >> 8
    if row == 0xFB or row == 0xFF:
        return MOUSE_X if row == 0xFB else MOUSE_Y
    return MOUSE_BUTTONS if row == 0xFA else NOT_MOUSE

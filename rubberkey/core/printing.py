"""Notes what the ROM prints on the screen, a byte for each character, without a return to Python.

The traps are where a glyph is drawn and where a line ends, so keywords, TAB and commas come spelt out.
"""

from ctypes import Structure, c_int64, c_uint8, c_uint16
from typing import Any

from rubberkey.compiler.hints import outlined
from rubberkey.core import traps

CHUNK = 4096  # bytes, after which Python takes them away
UNKNOWN, NEWLINE, SPACE = 0, 10, 32
_ROOM = CHUNK + 256  # one character may bring a row of spaces
Text = c_uint8 * _ROOM

_CHARS, _TV_FLAG, _ERR_SP, _DF_SZ, _UDG, _MEMBOT = 0x5C36, 0x5C3C, 0x5C3D, 0x5C6B, 0x5C7B, 0x5C92
_TO_PRINTER = 2  # in FLAGS
_LOWER_SCREEN, _AUTOMATIC_LISTING = 1, 0x10  # in TV_FLAG
_EDITOR_BANK, _EDITOR_STACK_PAGE = 7, 0x5B  # of the 128K's editor and menus
_PROMPT_RETURN, _ANSWER_RETURN = 0x4E, 0x5D  # from the trap in PO-SCR to after two of its calls
_PROMPT_DEPTH = 8  # how far below the trap's SP those calls leave their return address
_ANY_ROW, _LAST_COLUMN, _FULL = 0xFF, 32, 1  # the ROM counts columns down from 33


class Printed(Structure):
    """How much is in the core's `printed_text`, and where the ROM would print next."""

    _fields_ = (
        ("length", c_int64),
        ("scroll_sp", c_uint16),  # SP when the upper screen was last tested for scrolling
        *((name, c_uint8) for name in ("in_line", "is_lower", "row", "column")),
    )


def asks_to_scroll(core: Any) -> bool:
    """Whether the ROM's wait for a key is the one after "scroll?"."""
    return _scroll_is_in(core, _ANSWER_RETURN)


@outlined
def note(core: Any) -> int:
    """Take either trap. Gives traps.PRINT once a chunk is full, or else 0."""
    printed, flags = core.printed, core.peek(_TV_FLAG)
    if core.peek(traps.FLAGS) & _TO_PRINTER or flags & _AUTOMATIC_LISTING or _is_editing(core):
        return 0
    is_lower = flags & _LOWER_SCREEN
    if is_lower and _scroll_is_in(core, _PROMPT_RETURN):
        return 0
    if core.pc == core.glyph_at:
        _note_glyph(core, printed, is_lower)
    else:
        if not is_lower:
            printed.scroll_sp = core.sp
        if is_lower or core.bc >> 8 <= core.peek(_DF_SZ):  # the row may be about to scroll
            printed.row = _ANY_ROW
        if _word(core, core.sp) == core.enter_return:
            _add(core, NEWLINE)
            printed.in_line = 0
    return traps.PRINT if printed.length >= CHUNK else 0


def _note_glyph(core: Any, printed: Printed, is_lower: int) -> None:
    """Text that AT or CLS has moved starts a line, unless it is only further along the same row."""
    row, column = core.bc >> 8, core.bc & 0xFF
    if printed.in_line:
        has_left_row = printed.row != _ANY_ROW and row != printed.row
        gap = printed.column - column
        if has_left_row or is_lower != printed.is_lower or gap < 0 or gap > _LAST_COLUMN:
            _add(core, NEWLINE)
        else:
            while gap > 0:
                _add(core, SPACE)
                gap -= 1
    _add(core, _code(core, core.de))
    printed.in_line, printed.is_lower = 1, is_lower
    if column == _FULL:  # it goes on the next row
        printed.row, printed.column = row - 1, _LAST_COLUMN
    else:
        printed.row, printed.column = row, column - 1


def _code(core: Any, glyph: int) -> int:
    """The character whose shape is at this address."""
    if glyph == _MEMBOT:  # where the ROM builds a block graphic
        top, bottom = core.peek(_MEMBOT), core.peek(_MEMBOT + 4)
        return 0x80 | top >> 3 & 3 | bottom >> 1 & 12
    offset = glyph - _word(core, _CHARS) & 0xFFFF
    if offset & 7 == 0 and 0x100 <= offset < 0x400:
        return offset >> 3
    offset = glyph - _word(core, _UDG) & 0xFFFF
    return 0x90 + (offset >> 3) if offset < 21 * 8 else UNKNOWN


def _is_editing(core: Any) -> bool:
    """Editors draw their line again after each key."""
    if core.sp >> 8 == _EDITOR_STACK_PAGE and core.ula.paging_128.latch & 7 == _EDITOR_BANK:
        return True
    return _word(core, _word(core, _ERR_SP)) == core.echo_handler


def _scroll_is_in(core: Any, call_return: int) -> bool:
    return _word(core, core.printed.scroll_sp - _PROMPT_DEPTH) == core.scroll_at + call_return


def _add(core: Any, code: int) -> None:
    printed = core.printed
    if printed.length < _ROOM:  # nothing empties it in a sweep
        core.printed_text[printed.length] = code
        printed.length += 1


def _word(core: Any, address: int) -> int:
    return core.peek(address & 0xFFFF) | core.peek(address + 1 & 0xFFFF) << 8

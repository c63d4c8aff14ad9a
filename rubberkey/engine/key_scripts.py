"""Scripts that press keys, and that type text as fast as the ROM takes it.

While the ROM waits for a key, the code goes straight to LAST_K, where its keyboard routine would
put it: that works for any keyword in any cursor mode. Any other program gets real key presses.
"""

import re
import warnings
from collections.abc import Generator
from functools import lru_cache
from typing import NamedTuple

from rubberkey.core.traps import ERR_NR, FLAGS
from rubberkey.engine.engine import Engine, Script
from rubberkey.errors import Failure, MediaWarning, UsageError
from rubberkey.machine import keys
from rubberkey.machine.machine import Machine
from rubberkey_media.basic import charset
from rubberkey_media.basic.memory import E_LINE
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable
from rubberkey_ula.paging import PAGE

LAST_K, WORKSP, FLAGX = 0x5C08, 0x5C61, 0x5C71
NEW_KEY, NUMERIC, IN_INPUT = 0x20, 0x40, 0x20  # in FLAGS, FLAGS and FLAGX
ENTER, DOWN = 0x0D, 0x0A
NO_ERROR = 0xFF  # in ERR_NR

_EDITOR_RETURN = 0x0F3B  # on the stack while the line editor, and no other caller, waits for a key
_EDITOR_CALL = rb"(?s)\xcd..(?=\xf5\x16\x00\xfd\x5e\xff)"  # the same, wherever a ROM has moved it
_MENU_FLAGS, _MENU_SHOWN, _MENU_TABLE, _MENU_CHOICE = 0x2C0D, 2, 0x36EA, 0x2C0C  # bank 7
_BASIC_128_CHOICE = 1
SCAN_READS = 7  # what the ROM's interrupt routine adds to `row_reads`

_PATIENCE = 500  # frames to wait for a busy program to ask for a key
_HELD = _RELEASED = 5  # the ROM needs 4 scans between two presses of one key
_SHORT_COMMAND = 4  # frames

_SHIFTED = dict(zip("!@#$%&'()_<>;\"↑-+=:£?/*,.", "1234567890rtophjklzxcvbnm", strict=True))
CHORDS = (
    {ENTER: "enter", 0x20: "space"}
    | {ord(sign): sign for sign in "abcdefghijklmnopqrstuvwxyz0123456789"}
    | {ord(sign): f"caps+{sign}" for sign in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
    | {charset.CODES[sign]: f"symbol+{key}" for sign, key in _SHIFTED.items()}
)


_NEW = re.compile(r"(?i)(^|:) *(NEW|\w+ *USR *0) *$")


class RejectedLine(Failure):
    """The editor would not take a line, so the lines after it were not typed."""


class RejectedLastLine(MediaWarning):
    """The editor would not take the last line that was typed."""


class Typed(NamedTuple):
    """A line to type."""

    text: str
    letters: bytes  # with its keywords spelt out
    tokens: bytes | None = None  # for 48 BASIC, where more than the text is known


def pressing(engine: Engine, bits: int, frames: int = _HELD) -> Script:
    engine.set_keys(down=bits)
    try:
        yield frames
    finally:
        engine.set_keys(up=bits)
    yield _RELEASED


def typing(engine: Engine, text: str) -> Script:
    """A script that types text. Text that cannot be typed is refused before the first key."""
    return typing_lines(engine, lines_of(text))


def typing_lines(engine: Engine, lines: list[Typed]) -> Script:
    """Type lines with ENTER between. One that the ROM rejects is an `Error`, or a warning if last."""
    return _LineTyper(engine).type(lines)


def lines_of(text: str) -> list[Typed]:
    if not isinstance(text, str):
        raise UsageError(f"the text to type must be a string, not {type(text).__name__}")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ").split("\n")
    try:
        return [Typed(line, bytes(map(charset.code_of, charset.without_typography(line)))) for line in lines]
    except MediaError as error:
        raise UsageError(f"cannot type that: {error}") from None


def is_in_input(machine: Machine) -> bool:
    return bool(machine.core.peek(FLAGX) & IN_INPUT)


def has_unfinished_line(machine: Machine) -> bool:
    """Whether 48 BASIC's editor, which also takes INPUT on every model, holds any text."""
    held = machine.read(machine.word(WORKSP if is_in_input(machine) else E_LINE), 3)
    return is_editing(machine) and held[0] != ENTER and held != b'""\r'


def has_timex_keywords(machine: Machine) -> bool:
    return b"STIC\xcb" in machine.board.rom  # a ROM's table sets the top bit of each word's last letter


def is_editing(machine: Machine) -> bool:
    """Whether 48 BASIC's line editor is at work."""
    return not _editor_returns(machine.board.rom).isdisjoint(machine.stack(6))


@lru_cache(maxsize=8)
def _editor_returns(rom: bytes) -> set[int]:
    return {call.end() % PAGE for call in re.finditer(_EDITOR_CALL, rom)} or {_EDITOR_RETURN}


class _LineTyper:
    """Types lines, each key by way of LAST_K or the keyboard, whichever the program reads."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._machine = engine, engine.machine
        self._patience = _PATIENCE if engine.machine.knows_editor else 0
        self._for_rom = False  # whether the last key went to the ROM
        self._statements = 0  # how many BASIC had run by then
        self._reports = 0
        self._entered = ""  # the line, if that key was its ENTER

    def type(self, lines: list[Typed]) -> Script:
        for number, (line, codes, tokens) in enumerate(lines, 1):
            if line and (yield from self._await_rom()):
                yield from self._leave_main_menu()
                codes = self._with_keywords(line, tokens) or codes
            for code in codes + bytes([ENTER] * (number < len(lines))):
                yield from self._key(code)
                self._entered = line if code == ENTER and self._for_rom else ""
                if self._entered and (new := _NEW.search(line)) and not line.lstrip()[0].isdigit():
                    self._machine.fresh_at = self._statements + line.count(":", 0, new.end(1)) + 1
        if self._for_rom:
            yield from self._take_effect()

    def _was_rejected(self) -> bool:
        """Whether the waiting ROM has rejected the line. It keeps that, and would add the next to it."""
        machine, core = self._machine, self._machine.core
        if not self._entered or (core.statements, core.reports) != (self._statements, self._reports):
            return False
        return has_unfinished_line(machine) if machine.in_48_basic else core.peek(ERR_NR) != NO_ERROR

    def _take_effect(self) -> Script:
        """Wait until the ROM wants another key, or a short command has had time to finish."""
        running = 0
        for _ in range(self._patience):
            running += self._machine.core.statements != self._statements
            if self._ready() or running > _SHORT_COMMAND:
                break
            yield 1
        if self._ready() and self._was_rejected():
            self._machine.rejected = line = printable(self._entered)
            warnings.warn(f"the ROM rejects this line: {line}", RejectedLastLine, stacklevel=2)
        yield 1  # so that the picture shows it too

    def _ready(self) -> bool:
        return self._machine.awaits_key and not self._machine.core.peek(FLAGS) & NEW_KEY

    def _await_rom(self) -> Generator[int, None, bool]:
        """Wait for the ROM to ask for a key. False if a program reads the keyboard for itself."""
        machine = self._machine
        for _ in range(self._patience):
            if self._ready():
                return True
            reads = machine.core.row_reads
            yield 1
            core = machine.core
            polled = core.row_reads - reads > SCAN_READS or (core.row_reads > reads and core.im == 2)
            in_program = core.pc >= machine.landmarks.first_program_byte
            if (polled or in_program or core.pc in machine.landmarks.pause) and not machine.awaits_key:
                return False
        if not self._ready():
            self._patience = 0
        return self._ready()

    def _key(self, code: int) -> Script:
        machine = self._machine
        self._for_rom = yield from self._await_rom()
        if self._for_rom and self._was_rejected():
            machine.rejected = printable(self._entered)
            raise RejectedLine(f"the ROM rejects this line, so no more was typed: {machine.rejected}")
        machine.keys_used, machine.rejected = True, None
        self._statements, self._reports = machine.core.statements, machine.core.reports
        if self._for_rom or code not in CHORDS:
            self._engine.write(LAST_K, bytes([code]))
            self._engine.write(FLAGS, bytes([machine.core.peek(FLAGS) | NEW_KEY]))
            yield 1
        else:
            yield from pressing(self._engine, keys.parse(CHORDS[code]) & ~keys.held(machine.ula))

    def _with_keywords(self, line: str, tokens: bytes | None) -> bytes | None:
        """The line with tokens for its keywords, if it is for 48 BASIC and not the text of an INPUT."""
        machine = self._machine
        in_input, is_timex = is_in_input(machine), has_timex_keywords(machine)
        if not is_editing(machine) or (in_input and not machine.core.peek(FLAGS) & NUMERIC):
            return None
        if tokens:  # which spares a start the tokeniser
            return tokens
        from rubberkey_media.listing.keystrokes import keystrokes

        try:
            return keystrokes(line, statement_start=not in_input, is_timex=is_timex)
        except MediaError:
            return None

    def _leave_main_menu(self) -> Script:
        """Choose 128 BASIC at the 128K's opening menu, which has no use for text."""
        machine = self._machine
        if machine.in_48_basic:
            return
        bank = machine.bank(7)
        is_main = int.from_bytes(bank[_MENU_TABLE:][:2], "little") == machine.landmarks.main_menu
        if bank[_MENU_FLAGS] & _MENU_SHOWN and is_main:
            steps = (_BASIC_128_CHOICE - bank[_MENU_CHOICE]) % machine.landmarks.menu_length
            for code in [DOWN] * steps + [ENTER]:
                yield from self._key(code)
            yield from self._await_rom()

"""Reads the screen as text, by looking each cell up in the fonts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import product, repeat
from typing import Any

from rubberkey.errors import UsageError
from rubberkey.machine.machine import Machine
from rubberkey.machine.ram import all_ram, bank_and_address, banks_in_order
from rubberkey.ocr import fonts, load_messages, styles
from rubberkey.ocr.fonts import ALL_INK, shapes
from rubberkey.ocr.sieve import Sieve
from rubberkey.ocr.styles import Glyphs
from rubberkey.symbols.table import Address, Symbols
from rubberkey_media.basic.charset import CHARACTERS, FIRST_BLOCK, FIRST_UDG, UDG_COUNT
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_media.screen import bitmap_lines
from rubberkey_ula.paging import BITMAP_SIZE, PAGE, SCREEN_SIZE

_CHARS, _UDG = 0x5C36, 0x5C7B  # system variables
_FONT_SIZE = 96 * 8
UNKNOWN = "\ufffd"
AUTO = "auto"

_FIRST_MARK = 0xE000  # private characters stand for the shapes that have several meanings
_MOST_ALIKE = 5  # as in 1, I, i, l and |; a shape that comes more often only fills unused places
_CHECK_INTERVAL = 20  # frames between a wait's closer looks; a text that stays for a second gets two
_LONGEST_GAP = 2000  # frames between searches that nothing prompts
_BASIC_AT_REST = 150  # frames


class FoundFont(Address):
    """The address of the likeliest font in RAM. It holds the glyphs of all that were found."""

    fonts: tuple[Glyphs | bytes, ...]


Font = Address | bytes | str | None  # the only text is AUTO
Table = dict[int, str]


class ScreenText:
    """One screen's text."""

    def __init__(self, marked: str, alike: dict[int, str], by_context: bool) -> None:
        self._marked, self._by_context = marked, by_context
        self._alike = {mark: signs for mark, signs in alike.items() if chr(mark) in marked}
        self.text = self._in_context if by_context else self._preferring(bool)

    def shows(self, wanted: str | re.Pattern[str]) -> bool:
        """Whether the text is there. A cell whose shape has several meanings matches any of them."""
        if not self._alike:
            return wanted in self.text if isinstance(wanted, str) else bool(wanted.search(self.text))
        if not isinstance(wanted, str):
            others = (self._preferring(kind) for kind in (str.isupper, str.islower, str.isdigit))
            return any(map(wanted.search, (self.text, self._in_context, *others)))
        marks = ("".join(chr(mark) for mark, alike in self._alike.items() if s in alike) for s in wanted)
        choices = (f"[{re.escape(sign)}{others}]" for sign, others in zip(wanted, marks, strict=True))
        return bool(re.search("".join(choices), self._marked))

    def without(self, spans: Iterable[range]) -> ScreenText:
        """A copy with those parts of the text blank."""
        signs = [*self._marked]
        for span in spans:
            signs[span.start : span.stop] = " " * len(span)
        lines = (line.rstrip(" ") for line in "".join(signs).split("\n"))
        return ScreenText("\n".join(lines), self._alike, self._by_context)

    def _preferring(self, kind: Callable[[str], bool], text: str | None = None) -> str:
        text = self._marked if text is None else text
        choices = {mark: next(filter(kind, signs), signs[0]) for mark, signs in self._alike.items()}
        return text.translate(choices) if choices else text

    @cached_property
    def _in_context(self) -> str:
        """The text with each ambiguous shape read as a letter in a word, and a digit in a number."""

        def settle(word: re.Match[str]) -> str:
            if any(map(str.islower, word[0])):  # only its first letter may be a capital
                return self._preferring(str.isalpha, word[0][0]) + self._preferring(str.islower, word[0][1:])
            return self._preferring(str.isalpha if any(map(str.isupper, word[0])) else str.isdigit, word[0])

        return re.sub(r"[0-9A-Za-z\ue000-\uf8ff]+", settle, self._marked) if self._alike else self._marked


def named_font(font: Any, symbols: Symbols) -> Font:
    """The font that a user means by an address, a label, bytes or AUTO."""
    if isinstance(font, bytes | bytearray | memoryview):
        if len(font := bytes(font)) != _FONT_SIZE:
            raise UsageError(f"a font is {_FONT_SIZE} bytes, from the space onwards, not {len(font)}")
        return font
    is_settled = font is None or isinstance(font, FoundFont) or (isinstance(font, str) and font == AUTO)
    return font if is_settled else symbols.address(font)


def screen_text(machine: Machine, font: Font = None) -> str:
    return read(machine, font).text


def readable_text(machine: Machine, font: Font) -> str:
    """The screen's text, with the help of any fonts in RAM if it has unknown cells."""
    text = screen_text(machine, font)
    if UNKNOWN in text and font != AUTO and (found := _with_fonts_in_ram(machine, font)) is not None:
        return screen_text(machine, found)
    return text


def read(machine: Machine, font: Font = None, between_cells: bool = True) -> ScreenText:
    if isinstance(font, str):
        font = find_font(machine) if UNKNOWN in read(machine).text else None
    bitmap = machine.screen[:BITMAP_SIZE]
    return _read(bitmap, _named(machine, font), *_fonts_in_use(machine), between_cells)


def read_cells(machine: Machine, font: Font, cells: bytes) -> str:
    """Any number of lines of 32 cells, each of 8 bytes, as text."""
    named = _named(machine, find_font(machine) if isinstance(font, str) else font)
    signs, alike = _signs(named, *_fonts_in_use(machine))
    text = "".join(map(signs.get, shapes(cells), repeat(UNKNOWN)))
    lines = (text[start : start + 32].rstrip(" ") for start in range(0, len(text), 32))
    return ScreenText("\n".join(lines), alike, by_context=bool(named)).text


def _fonts_in_use(machine: Machine) -> tuple[bytes, bytes, bytes]:
    """The ROM's font, the one at CHARS, and the UDGs."""
    own_font = machine.read(machine.word(_CHARS) + 256, _FONT_SIZE)
    return machine.rom_font, own_font, machine.read(machine.word(_UDG), UDG_COUNT * 8)


class TextWatch:
    """Tells a wait, each frame, whether the screen shows its text, in the given font or one found in RAM.

    `font` is the one to keep once it does.
    """

    def __init__(self, machine: Machine, font: Font, wanted: str | re.Pattern[str]) -> None:
        self.font, self._machine, self._wanted = font, machine, wanted
        self._given = None if font == AUTO else font
        self._found: FoundFont | None = None
        self._search_timer = _FontSearchTimer(machine)
        self._next_check = self._changed_at = 0
        self._bitmap = b""  # at the last check
        self._has_left_rom = False
        self._unmatched: tuple[ScreenText | None, ScreenText | None] = None, None  # with each of those fonts
        # A named font is also read between the cells, where a sieve does not look.
        self._sieved = _longest_line(wanted) if isinstance(wanted, str) and font is None else ""
        self._sieve_for: object = None

    def __call__(self) -> bool:
        machine = self._machine
        self._has_left_rom |= machine.core.pc >= machine.landmarks.first_program_byte
        if machine.ula.frame >= self._next_check and self._is_worth_a_closer_look():
            return self._look(is_check_due=True)
        return (not self._sieved or self._may_show()) and self._look()

    def last_look(self) -> bool:
        """Whether the text shows, after a search for fonts if there are unknown cells."""
        return self._look(is_check_due=True, must_search=True)

    def _is_worth_a_closer_look(self) -> bool:
        """The ROM prints only in fonts that are known, so BASIC at work is no reason for a search."""
        frame = self._machine.ula.frame
        self._next_check = frame + _CHECK_INTERVAL
        if (bitmap := self._machine.screen[:BITMAP_SIZE]) != self._bitmap:
            self._bitmap, self._changed_at = bitmap, frame
        is_at_rest = frame >= self._changed_at + _BASIC_AT_REST
        return bool(self._has_left_rom or is_at_rest or self._found or self.font == AUTO)

    def _may_show(self) -> bool:
        machine = self._machine
        own_at = machine.word(_CHARS) + 256
        is_in_rom = own_at <= PAGE - _FONT_SIZE and machine.ula.plain_rom_end == PAGE
        own = (own_at, machine.ula.rom) if is_in_rom else machine.read(own_at, _FONT_SIZE)
        if own != self._sieve_for:
            self._sieve_for, found = own, _named(machine, self._found)
            self._sieve = _sieve(self._sieved, found, machine.rom_font, machine.read(own_at, _FONT_SIZE))
        return self._sieve.passes(machine.memory, machine.screen_place)

    def _look(self, is_check_due: bool = False, must_search: bool = False) -> bool:
        machine, (given, found) = self._machine, self._unmatched
        reading = read(machine, self._given)  # the same object until the screen or a font changes
        if reading is not given and self._shows(reading):
            return True
        self._unmatched = reading, found
        if UNKNOWN not in reading.text:
            return False
        if must_search or (is_check_due and self._search_timer.suggests_search(self._found)):
            self._found, self._sieve_for = _with_fonts_in_ram(machine, self._given), None
        if self._found is None or (reading is given and not is_check_due):
            return False
        # Reading between the cells takes many times as long as a frame does.
        closer = read(machine, self._found, between_cells=is_check_due or self.font == AUTO)
        if closer is found or not (self._shows(closer) and self._shows(read(machine, self._found))):
            self._unmatched = reading, closer
            return False
        if self.font != AUTO:
            self.font = self._found
        return True

    def _shows(self, reading: ScreenText) -> bool:
        messages = load_messages.spans(reading.text, self._machine.cassette, self._wanted)
        return reading.shows(self._wanted) and reading.without(messages).shows(self._wanted)


def _longest_line(text: str) -> str:
    """The longest stretch of a text that lies in one row and is all in the font, without outer spaces."""
    return max((part.strip() for part in re.split("[^ -~]", text)), key=len)


@lru_cache(maxsize=64)
def _sieve(text: str, found: tuple[Glyphs | bytes, ...], rom_font: bytes, own_font: bytes) -> Sieve:
    """UDGs are left out, since they can only hide a character."""
    shapes_of: dict[str, set[int]] = {sign: set() for sign in text}
    for named in {(), found}:
        signs, inverses, alike = _text_signs(named, rom_font, own_font)
        for shape, sign in (*signs.items(), *inverses.items()):
            for meaning in shapes_of.keys() & alike.get(ord(sign), sign):
                shapes_of[meaning].add(shape)
    return Sieve(frozenset(shapes_of[sign]) for sign in text)


class _FontSearchTimer:
    """Says when a search for fonts, which takes as long as hundreds of frames, is worth its time.

    That is when new shapes stay on the screen and a new font may explain them, and else ever less often.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._due, self._gap = 0, _CHECK_INTERVAL
        self._ram = b""  # as it was when last looked through
        self._fonts: set[Glyphs] = set()
        self._cells: set[int] = set()  # at the last check
        self._judged: set[int] = set()  # since the last search that was due

    def suggests_search(self, found: FoundFont | None) -> bool:
        machine = self._machine
        cells = set(_cells(machine.screen[:BITMAP_SIZE]))
        new, self._cells = (cells & self._cells) - self._judged, cells
        if machine.ula.frame >= self._due:
            self._gap = min(2 * self._gap, _LONGEST_GAP)
            self._due, self._judged, self._ram = machine.ula.frame + self._gap, set(cells), self._off_screen()
            return True
        if not new:
            return False
        self._judged |= new
        glyphs = [own for own in found.fonts if not isinstance(own, bytes)] if found is not None else []
        if any(fonts.is_misaligned(own, new) for own in glyphs):
            return True
        known = *shapes(machine.rom_font), *(shape for own in glyphs for _, shape in own)
        altered = styles.find(fonts.rom_glyphs(machine.rom_font), cells, set(), known)
        if altered and altered not in self._fonts:
            self._fonts.add(altered)
            return True
        earlier, self._ram = self._ram, self._off_screen()
        if len(earlier) != len(self._ram):  # a recording has brought another model
            return True
        arrived = fonts.near_changes(self._ram, earlier, machine.rom_font) - self._fonts
        self._fonts |= arrived
        return bool(arrived)

    def _off_screen(self) -> bytes:
        return all_ram(self._machine)[SCREEN_SIZE:]


def _with_fonts_in_ram(machine: Machine, font: Font) -> FoundFont | None:
    """The fonts in RAM, after one that was named and before those that were found earlier."""
    if (found := find_font(machine)) is not None:
        own = _named(machine, font)
        in_order = found.fonts + own if isinstance(font, FoundFont) else own + found.fonts
        found.fonts = tuple(dict.fromkeys(in_order))
    return found


def find_font(machine: Machine) -> FoundFont | None:
    bitmap = machine.screen[:BITMAP_SIZE]
    elsewhere = {shape for *_, windows in _windows(bitmap) for shape in np.unique(windows).tolist()}
    ram = all_ram(machine)
    found = fonts.find(ram, machine.rom_font, set(_cells(bitmap)), elsewhere)
    if not found:
        return None
    best = found[0]  # its space may lie before its bank, if it has no signs
    font = FoundFont(PAGE - _FONT_SIZE)
    if best.letters is not None:
        bank, address = bank_and_address(banks_in_order(machine), min(max(best.letters, 0), len(ram) - 1))
        font = FoundFont(address + best.start - best.letters)
        font.bank = bank
    font.fonts = tuple(each.glyphs for each in found)
    return font


def _named(machine: Machine, font: Font) -> tuple[Glyphs | bytes, ...]:
    if font is None:
        return ()
    if isinstance(font, FoundFont):
        return font.fonts
    if isinstance(font, bytes):
        return (font,)
    assert isinstance(font, Address)
    if font.bank in machine.model.banks and font.bank != machine.locate(font).bank:
        return (bytes(machine.bank(font.bank)[font % PAGE :][:_FONT_SIZE]).ljust(_FONT_SIZE, b"\0"),)
    if font.is_explicit and font.bank not in machine.model.banks:
        raise UsageError(f"the font is at {font.text}, but the {machine.model.title} has no bank {font.bank}")
    return (machine.read(font, _FONT_SIZE),)


@lru_cache(maxsize=4)  # a wait asks every frame, and mostly nothing has changed
def _read(
    bitmap: bytes,
    named: tuple[Glyphs | bytes, ...],
    rom_font: bytes,
    own_font: bytes,
    udgs: bytes,
    between_cells: bool,
) -> ScreenText:
    signs, alike = _signs(named, rom_font, own_font, udgs)
    grid = [*map(signs.get, _cells(bitmap), repeat(UNKNOWN))]
    if named and between_cells and UNKNOWN in grid:
        # CHARS and UDG may point at anything, and so many more places give chance matches.
        _read_between_cells(grid, bitmap, _signs(named, rom_font, b"", b"")[0])
    text = "".join(grid)
    lines = (text[start : start + 32].rstrip(" ") for start in range(0, 768, 32))
    return ScreenText("\n".join(lines), alike, by_context=bool(named))


@lru_cache(maxsize=1)  # one screen is read in several fonts
def _cells(bitmap: bytes) -> list[int]:
    # The bitmap is stored by third of the screen, then line of the cell, then cell.
    cells = bytearray(BITMAP_SIZE)
    for start in range(0, BITMAP_SIZE, 256):
        third = start & ~0x7FF
        cells[third + (start >> 8 & 7) : third + 0x800 : 8] = bitmap[start : start + 256]
    return shapes(bytes(cells))


def _windows(bitmap: bytes) -> Iterator[tuple[int, int, NDArray[np.uint64]]]:
    """The shape that starts at each line of each column, after the height and the columns that it covers."""
    lines = bitmap_lines(bitmap)
    sliding = np.lib.stride_tricks.sliding_window_view
    for columns, shifted in enumerate((lines, lines[:, :-1] << 4 | lines[:, 1:] >> 4), 1):  # centred text
        yield 8, columns, sliding(shifted, 8, axis=0).copy().view("<u8")[..., 0]
    double = sliding(lines, 16, axis=0)
    even, odd = (double[..., first::2].copy().view("<u8")[..., 0] for first in (0, 1))
    yield 16, 1, even * (even == odd)


def _read_between_cells(grid: list[str], bitmap: bytes, signs: dict[int, str]) -> None:
    """Text that starts at any line or in mid-cell, or is of double height, goes in the nearest cells."""
    known = np.sort(np.array([shape for shape, sign in signs.items() if sign not in " █"], np.uint64))
    for height, width, windows in _windows(bitmap):
        is_known = known[np.searchsorted(known, windows) % len(known)] == windows
        for y in np.flatnonzero(is_known.sum(1) > 1).tolist():
            start = (y + 3) // 8 * 32
            columns = (x for x in np.flatnonzero(is_known[y]).tolist() if not _is_letter(grid[start + x]))
            line = {x: signs[int(windows[y, x])] for x in columns}
            # A lone dash or dot is as likely to be a part of something else.
            if sum(map(_is_letter, line.values())) > 1:
                for row, x, part in product(range(y // 8, (y + height + 7) // 8), line, range(width)):
                    if not _is_letter(grid[at := row * 32 + x + part]):
                        grid[at] = " "
                for x, sign in line.items():
                    grid[start + x] = sign


def _is_letter(sign: str) -> bool:
    """Whether a sign is a letter or a digit."""
    return (sign.isascii() and sign.isalnum()) or chr(_FIRST_MARK) <= sign < UNKNOWN


def _block(code: int) -> bytes:
    top, bottom = (0x0F * (bits & 1) | 0xF0 * (bits >> 1 & 1) for bits in (code, code >> 2))
    return bytes([top] * 4 + [bottom] * 4)


@lru_cache(maxsize=4)
def _signs(
    named: tuple[Glyphs | bytes, ...], rom_font: bytes, own_font: bytes, udgs: bytes
) -> tuple[Table, Table]:
    """Each shape's sign or mark, and each mark's signs.

    Of two fonts with one shape the first wins: UDGs start as copies of the capitals, and must read as those.
    """
    signs, inverses, alike = map(dict, _text_signs(named, rom_font, own_font))
    _add_font(udgs, FIRST_UDG, signs, inverses, alike)
    return inverses | signs, alike


@lru_cache(maxsize=4)  # UDGs change far more often than these
def _text_signs(named: tuple[Glyphs | bytes, ...], rom_font: bytes, own_font: bytes) -> tuple[Table, ...]:
    tables: tuple[Table, ...] = {}, {}, {}
    _add_font(b"".join(map(_block, range(16))), FIRST_BLOCK, *tables)
    for font in *named, rom_font, own_font:
        _add_font(font, 0x20, *tables)
    return tables


def _add_font(font: Glyphs | bytes, first: int, signs: Table, inverses: Table, alike: Table) -> None:
    meanings: Table = {}
    for code, shape in enumerate(shapes(font), first) if isinstance(font, bytes) else font:
        if shape not in signs:
            meanings[shape] = meanings.get(shape, "") + CHARACTERS[code]
    for shape, all_signs in meanings.items():
        sign = all_signs[0]
        if 1 < len(all_signs) <= _MOST_ALIKE and any(map(_is_letter, all_signs)) and " " not in all_signs:
            sign = chr(mark := _FIRST_MARK + len(alike))
            alike[mark] = all_signs
        signs[shape] = inverses[shape ^ ALL_INK] = sign

"""Finds a program's fonts in RAM: an alphabet is 26 glyphs in a row that resemble the ROM's."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from rubberkey.ocr import styles
from rubberkey.ocr.styles import Glyphs
from rubberkey_media.lazy_numpy import NDArray, np

Bytes: TypeAlias = "NDArray[np.uint8]"

ALL_INK = (1 << 64) - 1
_CAPITALS, _SMALL, _DIGITS = range(0x41, 0x5B), range(0x61, 0x7B), range(0x30, 0x3A)
_SPACE, _END = 0x20, 0x80
_MARGIN = 0x1000  # of zeros round the RAM, so that no font's neighbourhood is out of range
_PEAKS, _FEW_PEAKS = 32, 8  # places that get a close look
_MOST_RESTYLED = 1  # of the fonts in RAM, beside the ROM's
_PAGE, _FONT_PAGES = 256, 8  # an alphabet with a page for each row spreads furthest

# Likeness runs from 0 to 1. Real games' alphabets have 0.38 to 0.87, and other memory under 0.2.
_AN_ALPHABET, _LIKELY_HERE, _DIGITS_ANYWHERE = 0.3, 0.2, 0.35
_AN_EDITED_COPY = 0.6
_USUAL_ZEROS = (0x30, 0x37, 0x5B)  # as in ASCII, just before A, or just after Z


class _Layout(NamedTuple):
    glyph: int  # bytes from one to the next
    row: int
    height: int = 8  # rows that are stored
    is_hollow: bool = False  # each letter is the space inside an outline


_LAYOUTS = (
    _Layout(8, 1),
    _Layout(1, 256),  # which lets INC H step down font and screen alike
    _Layout(7, 1, height=7),
    _Layout(6, 1, height=6),
    _Layout(8, 1, is_hollow=True),
)


class FontMatch(NamedTuple):
    """A font that was found in RAM."""

    start: int  # in the RAM that was searched: where its space is, or would be
    letters: int | None  # where its A is; None if it is made from the ROM's
    glyphs: Glyphs


class _Alphabet(NamedTuple):
    """A guess at where a font lies."""

    ram: Bytes
    a: int  # the place of its A
    layout: _Layout
    top: int = 1  # the row of the cell at which a glyph of fewer than 8 starts

    def rows(self, first: int, count: int) -> Bytes:
        glyphs = np.arange(first, first + count) - _CAPITALS.start
        rows = self.ram[self.a + glyphs[:, None] * self.layout.glyph + np.arange(8) * self.layout.row]
        if self.layout.height < 8:
            rows[:, : self.top] = rows[:, self.top + self.layout.height :] = 0
        return rows

    def nearby(self) -> Iterator[_Alphabet]:
        """Blank rows between glyphs leave it open where each one starts, in memory or in its cell."""
        if self.layout.height == 8:
            return (self.moved(rows=rows) for rows in (0, -1, 1, -2, 2))
        tops = (1, 0, 2)[: 9 - self.layout.height]
        return (self.moved(rows=rows + 1 - top)._replace(top=top) for rows in (0, -1, 1) for top in tops)

    def moved(self, glyphs: int = 0, rows: int = 0) -> _Alphabet:
        return self._replace(a=self.a + glyphs * self.layout.glyph + rows * self.layout.row)

    def likeness(self, rom_font: bytes, codes: range = _CAPITALS, first: int | None = None) -> float:
        """How like the ROM's `codes` its own are, or those from `first`. A font may be in inverse."""
        rows = self.rows(codes.start if first is None else first, len(codes))
        rows = _inside(rows) if self.layout.is_hollow else rows
        return abs(float(_features(rows) @ _rom_features(rom_font, codes)))


def shapes(glyphs: bytes | Bytes) -> list[int]:
    return [*struct.unpack(f"<{len(data := bytes(glyphs)) // 8}Q", data)]


def find(ram: bytes, rom_font: bytes, cells: set[int], elsewhere: set[int]) -> list[FontMatch]:
    """The fonts in RAM, ranked by how many glyphs are among the screen's `cells`, or `elsewhere` on it."""
    padded = bytes(_MARGIN) + ram + bytes(_MARGIN)
    in_rom = set(shapes(rom_font))
    cells, elsewhere = (
        (shown | {shape ^ ALL_INK for shape in shown}) - in_rom - {0, ALL_INK} for shown in (cells, elsewhere)
    )

    def evidence(guess: _Alphabet) -> tuple[int, int, float, bool]:
        own = set(shapes(guess.rows(_DIGITS.start, _SMALL.stop - _DIGITS.start)))
        likeness = round(guess.likeness(rom_font), 1)
        return len(own & cells), len(own & elsewhere), likeness, guess.a % 8 == 0

    ranked = {}
    for peak in _peaks(padded, rom_font):
        if peak.likeness(rom_font) >= _LIKELY_HERE:
            guesses = _capitals(peak, rom_font).nearby()
            rank, guess = max(
                ((evidence(each), each) for each in guesses),
                key=lambda pair: (pair[0][2] >= _AN_ALPHABET, pair[0]),
            )
            if rank[2] >= _AN_ALPHABET and not _is_a_copy(guess, rom_font):
                start = guess.moved(_SPACE - _CAPITALS.start).a - _MARGIN
                ranked[FontMatch(start, guess.a - _MARGIN, _glyphs(guess, rom_font))] = rank
    found = sorted(ranked, key=ranked.__getitem__, reverse=True)
    known = in_rom | {shape for each in found for _, shape in each.glyphs}
    for plain in FontMatch(0, None, rom_glyphs(rom_font)), *found[:_MOST_RESTYLED]:
        if glyphs := styles.find(plain.glyphs, cells, elsewhere, known):
            own = {shape for _, shape in glyphs} - known - {0}
            altered = plain._replace(glyphs=tuple(pair for pair in glyphs if pair[1] in own))
            ranked[altered], known = (len(own & cells), len(own & elsewhere), 0, False), known | own
    return sorted(ranked, key=ranked.__getitem__, reverse=True)


def rom_glyphs(rom_font: bytes) -> Glyphs:
    return tuple(enumerate(shapes(rom_font), _SPACE))


def near_changes(ram: bytes, earlier: bytes, rom_font: bytes) -> set[Glyphs]:
    """The likely fonts near what has changed since `earlier`. Far quicker than `find` if little has."""
    now, before = (np.frombuffer(each, np.uint8).reshape(-1, _PAGE) for each in (ram, earlier))
    is_near = np.convolve((now != before).any(1), np.ones(2 * _FONT_PAGES + 1), "same") > 0
    if not is_near.any():
        return set()
    padded = bytes(_MARGIN) + now[is_near].tobytes() + bytes(_MARGIN)
    return {
        _glyphs(_capitals(peak, rom_font), rom_font)
        for peak in _peaks(padded, rom_font, _FEW_PEAKS)
        if peak.likeness(rom_font) >= _LIKELY_HERE and not _is_a_copy(peak, rom_font)
    }


def is_misaligned(glyphs: Glyphs, cells: set[int]) -> bool:
    """Whether several `cells` start in the middle of its glyphs, as they may if it was found while unused."""
    own = [shape for _, shape in glyphs]
    data = struct.pack(f"<{len(own)}Q", *own)
    shifted = {shape for rows in (1, 2, 6, 7) for shape in shapes(data[rows : rows - 8])}
    return len((shifted & cells).difference(own, (0, ALL_INK))) > 1


def _peaks(padded: bytes, rom_font: bytes, count: int = _PEAKS) -> Iterator[_Alphabet]:
    """A rough correlation with the ROM's capitals, at every byte."""
    ram, size = np.frombuffer(padded, np.uint8), len(padded) - 2 * _MARGIN
    insides = padded.translate(_inside_rows())
    sums = {layout: np.zeros(size, np.int16) for layout in _LAYOUTS}
    for (letter, row), table in _row_scores(rom_font).items():
        scores = [np.frombuffer(each.translate(table), np.int8) for each in (padded, insides)]
        for layout, total in sums.items():
            total += scores[layout.is_hollow][_MARGIN + letter * layout.glyph + row * layout.row :][:size]
    for layout, total in sums.items():
        np.abs(total, out=total)
        for _ in range(count if layout in _LAYOUTS[:2] else _FEW_PEAKS):
            peak = int(total.argmax())
            total[max(peak % layout.row, peak - 3 * layout.row) : peak + 4 * layout.row : layout.row] = 0
            yield _Alphabet(ram, _MARGIN + peak, layout)


@lru_cache(maxsize=2)
def _row_scores(rom_font: bytes) -> dict[tuple[int, int], bytes]:
    """For each row of each capital, how well each byte suits it better than it suits the average letter."""
    letters = _pixels(_rom_rows(rom_font, _CAPITALS))
    blur = np.eye(8) + (np.eye(8, k=1) + np.eye(8, k=-1)) / 2
    scores = blur @ (letters - letters.mean(0)) @ blur @ _pixels(np.arange(256, dtype=np.uint8)).T
    tables = (scores * 127 / max(np.abs(scores).max(), 1)).round().astype(np.int8)
    return {(letter, row): tables[letter, row].tobytes() for letter in range(26) for row in range(1, 7)}


def _capitals(guess: _Alphabet, rom_font: bytes) -> _Alphabet:
    """The font's capitals. Small letters resemble them too, so `guess` may be its second alphabet."""
    before = guess.moved(_CAPITALS.start - _SMALL.start)
    if before.likeness(rom_font) < _AN_ALPHABET:
        return guess
    return before if before.likeness(rom_font, _DIGITS) >= _LIKELY_HERE else guess


def _is_a_copy(guess: _Alphabet, rom_font: bytes) -> bool:
    """Whether these are the UDGs, which start as copies of the ROM's capitals but have no digits."""
    if guess.likeness(rom_font, _DIGITS) > _AN_EDITED_COPY:
        return False
    own = guess.rows(_CAPITALS.start, 26).tobytes()
    return sum(glyph[1:7].tobytes() in own for glyph in _rom_rows(rom_font, _CAPITALS)) > 26 // 3


def _glyphs(guess: _Alphabet, rom_font: bytes) -> Glyphs:
    """The glyphs that look like part of the font. Many fonts are cut short, with graphics beside them."""
    zero = _zero(guess, rom_font)
    small = max(guess.likeness(rom_font, case, _SMALL.start) for case in (_SMALL, _CAPITALS))
    runs = [(_CAPITALS, _CAPITALS.start)]
    if zero == _DIGITS.start:
        has_space = shapes(guess.rows(_SPACE, 1))[0] in (0, ALL_INK)
        first = _SPACE + 1 if has_space else zero
        runs.append((range(first, _CAPITALS.start), first))
    elif zero is not None:
        runs.append((_DIGITS, zero))
    if small >= _LIKELY_HERE:
        codes = range(_CAPITALS.stop, _END) if zero == _DIGITS.start else _SMALL
        runs.append((codes, codes.start))
    return tuple(
        pair for codes, at in runs for pair in zip(codes, shapes(guess.rows(at, len(codes))), strict=True)
    )


def _zero(guess: _Alphabet, rom_font: bytes) -> int | None:
    """The code in whose place the digits start."""
    anywhere = *range(0x18, 0x38), *range(0x5B, 0x80)
    for codes, enough in (_USUAL_ZEROS, _LIKELY_HERE), (anywhere, _DIGITS_ANYWHERE):
        likeness, code = max((guess.likeness(rom_font, _DIGITS, code), code) for code in codes)
        if likeness >= enough:
            return code
    return None


@cache
def _inside_rows() -> bytes:
    """For each byte, the paper between its first ink and its last."""
    return bytes(((1 << row.bit_length()) - (row & -row)) & ~row if row else 0 for row in range(256))


def _inside(rows: Bytes) -> Bytes:
    """The paper of each glyph that has ink on all four sides of it."""
    above, below = np.bitwise_or.accumulate(rows, 1), np.bitwise_or.accumulate(rows[:, ::-1], 1)[:, ::-1]
    return np.frombuffer(_inside_rows(), np.uint8)[rows] & above & below


def _pixels(rows: Bytes) -> NDArray[np.float64]:
    return np.unpackbits(rows[..., None], axis=-1).astype(np.float64)


def _rom_rows(rom_font: bytes, codes: range) -> Bytes:
    return np.frombuffer(rom_font, np.uint8).reshape(-1, 8)[codes.start - _SPACE : codes.stop - _SPACE]


@lru_cache(maxsize=8)
def _rom_features(rom_font: bytes, codes: range) -> NDArray[np.float64]:
    return _features(_rom_rows(rom_font, codes))


def _features(rows: Bytes) -> NDArray[np.float64]:
    """How each glyph differs from their average, whatever their size, weight and place in the cell."""
    pixels = _pixels(rows)
    average = pixels.mean(0)
    inked = (1 - average if average.mean() > 0.75 else average) > 0.2
    down, across = (_stretch(inked.any(axis).tobytes()) for axis in (1, 0))
    features = (down @ (pixels - average) @ across.T).ravel()
    return features / (np.linalg.norm(features) or 1)


@cache
def _stretch(inked: bytes) -> NDArray[np.float64]:
    """Spreads the inked rows or columns over six, as many as the ROM's letters have."""
    edges, pixels = np.linspace(inked.find(1), inked.rfind(1) + 1, 7)[:, None], np.arange(8)
    return (np.minimum(edges[1:], pixels + 1) - np.maximum(edges[:-1], pixels)).clip(0)

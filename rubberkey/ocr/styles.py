"""Finds how a game alters a font as it prints: bold, slanted, moved, or cut like a stencil."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import product

Glyphs = tuple[tuple[int, int], ...]  # each one's code and shape: its 8 bytes as a little-endian number
Style = tuple[bytes, ...]  # for each row, the table that alters it

_ENOUGH = 4  # different letters on the screen, which chance does not give
_LIKELIEST = 6  # styles that get a close look
_OUTER_ROWS = 0xFF000000000000FF
_PLAIN = bytes(range(256))


def find(font: Glyphs, cells: set[int], elsewhere: set[int], known: Iterable[int]) -> Glyphs:
    """The font as it must have been altered to give several shapes that are not `known`, or nothing."""
    shown = cells | {shape for shape in elsewhere if not shape & _OUTER_ROWS}
    index, votes = _styles_by_ink(font), Counter[int]()
    for ink in (_inks(shown) & index.keys()) - _inks(known):
        votes.update(index[ink])
    best: Glyphs = ()
    most = 0, _ENOUGH - 1
    for number in sorted(votes, key=lambda number: (-votes[number], number))[:_LIKELIEST]:
        for glyphs in _placed(font, _styles()[number]) if votes[number] >= _ENOUGH else ():
            letters = {shape for code, shape in glyphs if chr(code).isalpha()}
            counts = len(letters & cells), len(letters & (cells | elsewhere))
            if counts[1] >= _ENOUGH and counts > most:
                best, most = glyphs, counts
    return best


def _inks(shapes: Iterable[int]) -> set[bytes]:
    return {_ink(shape.to_bytes(8, "little")) for shape in shapes}


def _ink(rows: bytes) -> bytes:
    return rows.replace(b"\0", b"")


def _altered(font: Glyphs, style: Style) -> list[bytes]:
    data = bytearray(b"".join(shape.to_bytes(8, "little") for _, shape in font))
    for row, table in enumerate(style):
        data[row::8] = data[row::8].translate(table)
    return [bytes(data[at : at + 8]) for at in range(0, len(data), 8)]


@lru_cache(maxsize=3)
def _styles_by_ink(font: Glyphs) -> dict[bytes, list[int]]:
    """The styles that give each letter's rows, with the blank ones left out."""
    letters, index = tuple(pair for pair in font if chr(pair[0]).isalpha()), defaultdict(list)
    for number, style in enumerate(_styles()):
        for ink in {*map(_ink, _altered(letters, style))}:
            index[ink].append(number)
    return index


def _placed(font: Glyphs, style: Style) -> Iterator[Glyphs]:
    """The altered font as it is, a line lower, and with its top few lines or all of them a line higher."""
    glyphs = _altered(font, style)
    moves: list[Callable[[bytes], bytes]] = [bytes, lambda rows: b"\0" + rows[:7]]
    moves += [lambda rows, cut=cut: rows[1:cut] + b"\0" + rows[cut:] for cut in range(8, 1, -1)]
    for move in moves:
        yield tuple(
            (code, int.from_bytes(move(rows), "little")) for (code, _), rows in zip(font, glyphs, strict=True)
        )


@cache
def _styles() -> list[Style]:
    """What a few instructions in a print routine can do, the commonest first."""

    def table(left: int, right: int, shift: int = 0, kept: int = 0xFF) -> bytes:
        rows = ((row | row << 1 & left | row >> 1 & right) & kept for row in range(256))
        return bytes(row << 1 >> 1 + shift & 0xFF for row in rows)

    sides = (0, 0xFF), (0xFF, 0), (0xFF, 0xFF), (0xF0, 0), (0, 0x0F), (0, 0xF0), (0x0F, 0), (0, 0)
    styles: list[Style] = [(table(*each, shift),) * 8 for shift, each in product((0, 1, -1), sides)]
    for each in sides[:2]:
        styles += [(table(*each, kept=kept),) * 8 for kept in (0xEF, 0xF7)]
        bold = table(*each)
        styles += [(_PLAIN,) * 4 + (bold,) * 4, (bold,) * 4 + (_PLAIN,) * 4]
    for each in (0, 0), *sides[:2]:
        right, upright, left = (table(*each, shift) for shift in (1, 0, -1))
        styles += [(right,) * 4 + (upright,) * 4, (upright,) * 4 + (left,) * 4]
        styles += [(right,) * 3 + (upright,) * 2 + (left,) * 3]
    return styles

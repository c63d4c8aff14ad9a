"""A quick test that rules out most screens for a wait, without reading them.

Text that is there has each of its pixel lines, as a run of bytes, in that line of some row of cells.
"""

from collections.abc import Iterable

from rubberkey_ula.paging import BITMAP_SIZE

_THIRD, _LINE = 0x800, 0x100  # a third of the bitmap has eight such parts: one line of each of its cells
_LONGEST = 12  # characters that are tested


class Sieve:
    """Made from every shape that each character of a text may have, as eight bytes, the top line lowest."""

    def __init__(self, characters: Iterable[frozenset[int]]) -> None:
        columns = [*characters][:_LONGEST]
        self._lines = [
            _folded([{shape >> 8 * y & 0xFF for shape in each} for each in columns]) for y in range(8)
        ]
        # The most varied line is looked for, and the others only confirm it.
        self._first = max(range(8), key=lambda y: len({*self._lines[y][0]}))
        self._starts = range(self._first * _LINE, BITMAP_SIZE, _THIRD) if all(columns) else ()

    def passes(self, memory: memoryview, bitmap: int) -> bool:
        """False only if the text is not on the screen whose bitmap starts there."""
        run, fold = self._lines[self._first]
        for start in self._starts:
            line = memory[bitmap + start : bitmap + start + _LINE].tobytes().translate(fold)
            at = line.find(run)
            while at >= 0:
                if self._is_at(memory[bitmap + start + at - self._first * _LINE :]):
                    return True
                at = line.find(run, at + 1)
        return False

    def _is_at(self, cells: memoryview) -> bool:
        return all(
            cells[y * _LINE :][: len(run)].tobytes().translate(fold) == run
            for y, (run, fold) in enumerate(self._lines)
        )


def _folded(columns: list[set[int]]) -> tuple[bytes, bytes]:
    """One run of bytes for a line, and the table that turns each byte that a column may have into it."""
    fold = bytes(range(256))
    for choices in filter(None, columns):
        alike = bytes({fold[byte] for byte in choices})
        fold = fold.translate(bytes.maketrans(alike, alike[:1] * len(alike)))
    return bytes(fold[min(choices, default=0)] for choices in columns), fold

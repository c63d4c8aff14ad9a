"""TZX block 0x19, whose pilot and data are written in alphabets of pulse patterns."""

from __future__ import annotations

from itertools import takewhile

from rubberkey_media import limits
from rubberkey_media.cursor import Cursor
from rubberkey_media.errors import MediaError
from rubberkey_media.lazy_numpy import NDArray, np
from rubberkey_media.messages import plural
from rubberkey_media.tape.block import Block, describe
from rubberkey_media.tape.signal import Symbols

_RUN, _RUN_SIZE = [("symbol", "u1"), ("count", "<u2")], 3


def read(body: Cursor, name: str) -> Block:
    pilot_runs, pilot_width, pilot_size, count, width, size = body.fields("IBBIBB")
    parts = []
    data = None

    def check(symbols: int) -> None:
        if symbols > limits.BLOCK_SYMBOLS:
            raise MediaError(f"{name} has more than {limits.BLOCK_SYMBOLS:,} symbols")

    def add(alphabet: list[tuple[int, ...]], stream: NDArray[np.uint8]) -> None:
        if len(stream) and stream.max() >= len(alphabet):
            raise MediaError(f"{name} uses a symbol that it does not define")
        # A symbol ends at its first pulse of no length.
        patterns = tuple(tuple(takewhile(bool, symbol[1:])) for symbol in alphabet)
        parts.append(Symbols(patterns, bytes(symbol[0] & 3 for symbol in alphabet), stream.tobytes()))

    if pilot_runs:
        alphabet = _alphabet(body, pilot_size, pilot_width)
        runs = np.frombuffer(body.take(pilot_runs * _RUN_SIZE), _RUN)
        check(int(runs["count"].sum(dtype=np.int64)))
        add(alphabet, np.repeat(runs["symbol"], runs["count"]))
    if count:
        check(count)
        alphabet = _alphabet(body, size, width)
        bits_each = (len(alphabet) - 1).bit_length()
        packed = body.take((count * bits_each + 7) // 8)
        bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=count * bits_each)
        stream = np.zeros(count, np.uint8)
        for column in bits.reshape(count, bits_each).T:
            stream += stream + column
        add(alphabet, stream)
        data = packed if bits_each == 1 else None
    return Block("generalised", describe(data) if data else plural(count, "symbol"), tuple(parts), data)


def _alphabet(body: Cursor, size: int, width: int) -> list[tuple[int, ...]]:
    return [body.fields(f"B{width}H") for _ in range(size or 256)]
